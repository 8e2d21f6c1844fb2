"""Measures the table layer: accuracy on raw NSL-KDD, one-row latency, and start-up.

    python bench/tables.py [kdd] [latency] [startup]

`kdd` reads OUTSKIRTS_DATA, and `startup` needs Linux.
"""

import json
import statistics
import tempfile
import timeit
import warnings
from pathlib import Path

import numpy as np

import outskirts
from harness import data_folder, measure_process
from parts import chosen_parts


def mixed_table(n_rows: int, n_columns: int, seed: int = 0) -> dict[str, np.ndarray]:
    """Three quarters numbers and a quarter categories, with 2% outliers, half of them flagged."""
    random = np.random.default_rng(seed)
    is_outlier = random.random(n_rows) < 0.02
    words = np.array(["north", "south", "east", "west", "centre", "abroad"])
    columns = {}
    for at in range(n_columns):
        shift = 3 * is_outlier * (random.random(n_rows) < 0.3)
        numbers = (random.normal(size=n_rows) + shift).round(4)
        columns[f"c{at}"] = words[random.integers(0, 6, n_rows)] if at % 4 == 3 else numbers
    return columns | {"flag": (is_outlier & (random.random(n_rows) < 0.5)).astype(int)}


def encoder_for(frame, encoder):
    from sklearn.compose import make_column_transformer

    words = [name for name in frame if frame[name].dtype.kind not in "if"]
    return make_column_transformer((encoder, words), remainder="passthrough", sparse_threshold=0)


def kdd() -> None:
    """Training rows thinned to 3% attacks, with flags on neptune alone."""
    import pandas as pd
    from lightgbm import LGBMClassifier
    from sklearn.ensemble import IsolationForest
    from sklearn.metrics import roc_auc_score
    from sklearn.preprocessing import OneHotEncoder

    folder, names = data_folder() / "tables", [f"c{at}" for at in range(41)]
    train, test = (
        pd.read_csv(folder / f"nsl-kdd-{part}.csv.gz", names=[*names, "attack", "difficulty"])
        for part in ("train", "test")
    )
    normal, neptune = test.attack == "normal", test.attack == "neptune"
    figures: dict[str, list] = {}
    for seed in range(20):
        clean, attacks = train[train.attack == "normal"], train[train.attack != "normal"]
        rows = pd.concat([clean, attacks.sample(len(clean) * 3 // 97, random_state=seed)])
        X, flags = rows[names], rows.attack == "neptune"
        encoder = encoder_for(X, OneHotEncoder(handle_unknown="ignore"))
        dense, dense_test = encoder.fit_transform(X), encoder.transform(test[names])
        ours = outskirts.scan(X.assign(flag=flags), "flag").model
        forest = IsolationForest(random_state=seed).fit(dense)
        boosted = LGBMClassifier(random_state=seed, verbose=-1).fit(dense, flags)
        for name, scores in [
            ("outskirts", ours.outlier_score(test)),
            ("Isolation Forest", -forest.score_samples(dense_test)),
            ("LightGBM", boosted.predict_proba(dense_test)[:, 1]),
        ]:
            parts = (~neptune, normal | neptune)
            aucs = [roc_auc_score(~normal[part], scores[part]) for part in parts]
            figures.setdefault(name, []).append(aucs)
    for name, aucs in figures.items():
        others, flagged = np.mean(aucs, axis=0)
        print(f"kdd: {name}: AUC {others:.3f} on other attacks, {flagged:.3f} on neptune")


def latency() -> None:
    import pandas as pd
    from sklearn.ensemble import IsolationForest
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    frame = pd.DataFrame(mixed_table(10_000, 40))
    X = frame.drop(columns="flag")
    rows = X.head(500).to_dict("records")
    encoder = encoder_for(X, OneHotEncoder(handle_unknown="ignore"))
    peer = make_pipeline(encoder, IsolationForest(random_state=0)).fit(X)

    def microseconds(score, rows) -> float:
        return 1e6 * min(timeit.repeat(lambda: list(map(score, rows)), number=1)) / len(rows)

    theirs = microseconds(lambda row: peer.score_samples(pd.DataFrame([row])), rows[:20])
    print(f"latency: scikit-learn pipeline {theirs:,.0f} µs")
    for kind, data, label in [("with labels", frame, "flag"), ("without labels", X, None)]:
        model = outskirts.scan(data, label).model
        ours = microseconds(model.score_one, rows)
        encoding = microseconds(model.schema_.encode_one, rows)
        print(
            f"latency: score_one {kind} {ours:,.0f} µs ({encoding:.0f} to encode), "
            f"{theirs / ours:.0f} times faster"
        )


def startup() -> None:
    table = mixed_table(10_000, 40)
    row = json.dumps({name: cells[0].item() for name, cells in table.items()})
    code = f"import outskirts, sys; outskirts.load(sys.argv[1]).score_one({row})"
    with tempfile.TemporaryDirectory() as folder:
        outskirts.scan(table, "flag").model.save(path := Path(folder, "startup.osk"))
        pairs = [
            (measure_process("-c", "import numpy")[0], measure_process("-c", code, path)[0])
            for _ in range(15)
        ]
    numpy, ours = map(statistics.median, zip(*pairs, strict=True))
    print(
        f"startup: {ours:.3f} s to import, load and score; NumPy {numpy:.3f} s; {ours / numpy:.2f}x"
    )


def main() -> None:
    warnings.simplefilter("ignore", UserWarning)
    for part in chosen_parts(__doc__, kdd, latency, startup):
        part()


if __name__ == "__main__":
    main()
