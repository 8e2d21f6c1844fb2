"""The short Polars and LightGBM scripts that `bench/jobs.py` times us against.

python bench/rival_scripts.py scan|score|history TABLE MODEL OUTPUT
"""

import sys
from datetime import timedelta

import polars as pl

TIME, AMOUNT, LABEL = "TX_DATETIME", "TX_AMOUNT", "TX_FRAUD"
KEYS = "CUSTOMER_ID", "TERMINAL_ID"
DAYS, DELAY = (1, 7, 30), timedelta(7)


def window_features(table: pl.DataFrame) -> pl.DataFrame:
    """For each key: the gap, and in three windows the count, the sum and the arrived flags."""

    def rolled(column: str, span: timedelta) -> pl.Expr:
        return pl.col(column).rolling_sum_by(TIME, span)

    features = {}
    for key in KEYS:
        own = {"idle": pl.col(TIME).diff().dt.total_seconds()}
        for at, span in enumerate(map(timedelta, DAYS)):
            flags, verdicts = (rolled(c, DELAY + span) - rolled(c, DELAY) for c in (LABEL, "one"))
            own |= {f"count{at + 1}": rolled("one", span), f"sum{at + 1}": rolled(AMOUNT, span)}
            own |= {f"flags{at}": flags, f"flag_rate{at}": flags / (verdicts + 0.5)}
        features |= {f"{key} {name}": each.over(key) for name, each in own.items()}
    return table.lazy().with_columns(one=pl.lit(1)).select(**features).collect()


def coded(table: pl.DataFrame) -> pl.DataFrame:
    return table.drop("id", "flag").with_columns(pl.col(pl.String).hash() % 1009)


def ranked(
    names: pl.DataFrame, features: pl.DataFrame, labels: pl.Series, model: str
) -> pl.DataFrame:
    import lightgbm

    X = features.to_numpy()
    booster = lightgbm.train(
        {"objective": "binary", "verbose": -1}, lightgbm.Dataset(X, labels.to_numpy())
    )
    booster.save_model(model)
    return names.with_columns(labels, score=booster.predict(X)).sort("score", descending=True)


def scan(path: str, model: str) -> pl.DataFrame:
    table = pl.read_csv(path)
    return ranked(table.select("id"), coded(table), table["flag"], model)


def score(path: str, model: str) -> pl.DataFrame:
    import lightgbm

    table = pl.read_csv(path)
    return table.select(
        "id", score=lightgbm.Booster(model_file=model).predict(coded(table).to_numpy())
    )


def history(path: str, model: str) -> pl.DataFrame:
    table = (
        pl.read_parquet(path)
        if path.endswith(".parquet")
        else pl.read_csv(path, try_parse_dates=True)
    )
    clock = {"hour": pl.col(TIME).dt.hour(), "weekday": pl.col(TIME).dt.weekday()}
    features = window_features(table).hstack(table.select(AMOUNT, **clock))
    return ranked(table.select(TIME, *KEYS), features, table[LABEL], model)


if __name__ == "__main__":
    job, table, model, output = sys.argv[1:]
    {"scan": scan, "score": score, "history": history}[job](table, model).write_csv(output)
