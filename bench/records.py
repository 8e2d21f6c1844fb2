"""Measures `scan` on raw records with entities, times and text, with default settings.

    python bench/records.py [payments example sales cards pumps messages plain]

It reads the `records` and `tables` folders of OUTSKIRTS_DATA, and needs pandas and scikit-learn.
"""

import runpy
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

import outskirts
from harness import data_folder, print_table
from parts import chosen_parts

Figures = Iterator[tuple[str, str]]
ALONE = {"entity": [], "time": False}


def read(name: str) -> pd.DataFrame:
    return pd.read_parquet(data_folder() / "records" / f"{name}.parquet")


def payments() -> Figures:
    """The Handbook's protocol: a week of delay, then a test week without the known cards."""
    rows = read("handbook")
    is_fraud = rows.pop("TX_FRAUD") == 1
    days = (rows.TX_DATETIME - rows.TX_DATETIME.min().floor("D")).dt.days
    fit_end, test_start, end, lag = 47, 54, 61, 8
    first_fraud = (
        days.where(is_fraud & (days >= fit_end - 7)).groupby(rows.CUSTOMER_ID).transform("min")
    )
    is_tested = (days >= test_start) & ~(days >= first_fraud + lag)
    luck = np.random.default_rng(0).random(len(rows))
    noisy = np.where(is_fraud, luck < 0.5, luck < is_fraud.mean() / 6)
    for name, flags in {"right labels": is_fraud, "half missed, a quarter wrong": noisy}.items():
        checked, scores = rows.assign(flag=flags), []
        model = outskirts.scan(checked[days < fit_end], "flag", label_delay="7d").model
        for day, batch in rows[days.between(fit_end, end)].groupby(days):
            model.observe_labels(checked[days == day - lag])
            scores.append(pd.Series(model.outlier_score(batch), batch.index))
            model.observe(batch)
        pair = is_fraud[is_tested], pd.concat(scores)[is_tested[is_tested].index]
        both = f"{roc_auc_score(*pair):.3f} / {average_precision_score(*pair):.3f}"
        yield f"Handbook, {name}: AUC / average precision", both
        alarms = pair[1][~pair[0]] > model.threshold_
        yield f"Handbook, {name}: false alarms where 1% is asked", f"{alarms.mean():.1%}"


def example() -> Figures:
    """The example's last third is scored. Its shops turn honest again after 20 days of fraud."""
    make = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "make_payments.py"))
    shares = []
    for seed in range(10):
        columns, kinds = make["payments"](30_000, seed)
        rows = pd.DataFrame(columns)
        model = outskirts.scan(rows[:20_000], "fraud").model
        alarms = model.observe_labels(rows[20_000:]).predict(rows[20_000:]) == -1
        shares.append(alarms[kinds[20_000:] == ""].mean())
    figure = f"{np.mean(shares):.1%} ({min(shares):.1%} to {max(shares):.1%})"
    yield "Example payments, ten tables: false alarms where 1% is asked", figure


def sales() -> Figures:
    """The verdicts of three rows in ten are hidden, and those rows are judged."""
    rows = read("sales")
    verdicts = rows.pop("Insp")
    is_hidden = np.random.default_rng(0).random(len(rows)) < 0.3
    is_inspected = is_hidden & (verdicts != "unkn")
    given = rows.assign(verdict=verdicts.mask(is_hidden, "unkn"))
    taught = outskirts.scan(given, "verdict", outlier="fraud", normal="ok").scores
    for name, judged, scores in [
        ("all rows", is_hidden, taught),
        ("inspected rows", is_inspected, taught),
        ("inspected rows, without labels", is_inspected, outskirts.scan(rows).scores),
    ]:
        precision = average_precision_score(verdicts[judged] == "fraud", scores[judged])
        yield f"Sales, {name}: average precision", f"{precision:.3f}"


def cards() -> Figures:
    """Twenty cases of each kind are planted on cards with a past, in each of five draws."""
    real = read("purchase-cards")
    amounts = ["BILLING GROSS AMT", "ORIGINAL GROSS AMT"]
    past = real.groupby("CARD NUMBER")[amounts[0]].agg(["size", "max"])
    own = past.loc[real["CARD NUMBER"]].set_index(real.index)
    may_host = (
        (own["size"] >= 30) & (real["ORIGINAL CUR"] == "GBP") & (real["TRANS DATE"] > "2017-06")
    )
    kinds = {
        "five times the card's largest": (own["max"].between(50, 250), 1, None),
        "twelve small ones in a day": (own["size"] < 80, 12, (20, 90)),
        "four just under a limit": (own["max"] < 500, 4, (470, 499)),
    }
    caught = []
    for random in map(np.random.default_rng, range(5)):
        planted = []
        for kind, (suits, count, limits) in kinds.items():
            hosts = real[may_host & suits].groupby("CARD NUMBER").sample(random_state=random)
            hosts = hosts.sample(20, random_state=random).index.repeat(count)
            paid = random.uniform(*limits, len(hosts)) if limits else 5 * own["max"][hosts]
            values = dict.fromkeys(amounts, np.round(np.asarray(paid), 2))
            planted.append(real.loc[hosts].assign(**values, kind=kind, host=hosts))
        rows = pd.concat([real, *planted], ignore_index=True)
        top = outskirts.scan(rows[real.columns]).ranking[: len(rows) // 50]
        caught.append(rows.iloc[top].groupby("kind").host.nunique() / 20)
    for kind in kinds:
        share = np.mean([each.get(kind, 0) for each in caught])
        yield f"Purchase cards without labels, {kind}: share in the top 2%", f"{share:.2f}"


def pumps() -> Figures:
    """Each faulty run is fitted on its first 400 rows, and the sound one on its first half."""
    faults, alarms = [], []
    for _, run in read("skab").groupby("run"):
        cut = 400 if run.anomaly.any() else len(run) // 2
        model = outskirts.scan(run[:cut], ignore="anomaly").model
        if run.anomaly.any():
            faults += run.anomaly[cut:].tolist()
            alarms += (model.predict(run[cut:]) == -1).tolist()
        else:
            yield (
                "SKAB, the run without a fault: false alarms",
                f"{model.drift(run[cut:]).alarm_rate:.1%}",
            )
    rate = np.mean(np.array(alarms)[np.array(faults) == 0])
    yield (
        "SKAB, 34 faulty runs: F1 at false alarms",
        f"{f1_score(faults, alarms):.2f} at {rate:.1%}",
    )


def messages() -> Figures:
    rows = read("sms")
    is_spam = rows.pop("kind") == "spam"
    is_flagged = rows.index.isin(rows[is_spam].sample(50, random_state=0).index)
    scores = outskirts.scan(rows.assign(flag=np.where(is_flagged, "yes", "")), "flag").scores
    precision = average_precision_score(is_spam[~is_flagged], scores[~is_flagged])
    yield "Text messages, 50 flags: average precision", f"{precision:.3f}"


def plain() -> Figures:
    """Tables with no context to find. None, a tenth, half or all of their outliers are flagged."""
    folder = data_folder() / "tables"
    bank = pd.read_csv(folder / "bank-additional.csv", sep=";")
    tools = pd.read_csv(folder / "ai4i2020.csv").iloc[:, :9]
    links = pd.read_csv(folder / "nsl-kdd-train.csv.gz", header=None).add_prefix("c").iloc[:, :42]
    links = links[(links.c41 == "normal") | (np.arange(len(links)) % 30 == 0)]
    for name, rows, is_outlier in [
        ("bank-additional", bank, bank.pop("y") == "yes"),
        ("ai4i2020", tools, tools.pop("Machine failure") == 1),
        ("NSL-KDD", links, links.pop("c41") != "normal"),
    ]:
        luck, changes = np.random.default_rng(0).random(len(rows)), []
        for share in (0, 0.1, 0.5, 1):
            given = rows.assign(flag=np.where(is_outlier & (luck < share), "yes", ""))
            found = [outskirts.scan(given, "flag", **options) for options in ({}, ALONE)]
            with_context, alone = (roc_auc_score(is_outlier, each.scores) for each in found)
            changes.append(with_context - alone)
        yield f"{name}, which has no context to find: worst change in AUC", f"{min(changes):.4f}"


def main() -> None:
    warnings.simplefilter("ignore")
    tasks = chosen_parts(__doc__, payments, example, sales, cards, pumps, messages, plain)
    print_table(["Task", "Figure"], [line for task in tasks for line in task()])


if __name__ == "__main__":
    main()
