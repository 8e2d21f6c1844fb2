"""Write an invented table of car insurance claims, as an analyst might receive it.

    python examples/make_claims.py claims.csv

It has IDs, dates, categories, free text and blanks. About 3% of the claims are frauds of three
kinds. Half of the claims were reviewed; the reviews miss some frauds and flag some honest claims.
"""

import argparse
import csv
from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np

MAKES = {"Toyota": 24e3, "Ford": 22e3, "VW": 25e3, "Kia": 18e3, "BMW": 42e3, "Saab": 15e3}
# Each kind of incident: how common it is, and its typical cost as a share of the car's value.
INCIDENTS = {
    "collision": (0.5, 0.18),
    "parking": (0.25, 0.05),
    "glass": (0.17, 0.02),
    "theft": (0.08, 0.4),
}
REGIONS = ["North", "South", "East", "West"]
STREETS = ["Mill Lane", "Station Road", "High Street", "Park Avenue", "Quay Side", "Elm Grove"]


def honest_claim(random: np.random.Generator) -> dict:
    make = random.choice(list(MAKES))
    incident = random.choice(list(INCIDENTS), p=[share for share, _ in INCIDENTS.values()])
    car_age = int(random.integers(0, 15))
    value = MAKES[make] * 0.9**car_age * random.lognormal(0, 0.12)
    happened = date(2024, 1, 1) + timedelta(int(random.integers(0, 540)))
    called = ["Police", "None", "Ambulance"] if incident == "collision" else ["None"]
    return {
        "incident_date": happened,
        "reported_date": happened + timedelta(int(random.geometric(0.3)) - 1),
        "age": int(np.clip(random.normal(46, 13), 18, 88)),
        "region": random.choice(REGIONS),
        "make": make,
        "car_age": car_age,
        "car_value": round(value, -2),
        "months_insured": int(random.gamma(3, 20)) + 2,
        "prior_claims": int(random.poisson(0.5)),
        "incident": incident,
        "authorities": "Police" if incident == "theft" else random.choice(called),
        "witnesses": int(random.poisson(1.2)) if random.random() > 0.06 else "",
        "amount": value * INCIDENTS[incident][1] * random.lognormal(0, 0.35),
        "currency": "EUR",
        "place": f"Outside {random.integers(1, 2000)} {random.choice(STREETS)}",
    }


def make_fraudulent(claim: dict, random: np.random.Generator) -> None:
    kind = random.choice(["inflated", "staged", "serial"])
    if kind == "inflated":
        claim["amount"] = claim["car_value"] * random.uniform(0.7, 1.4)
        claim["reported_date"] += timedelta(int(random.integers(3, 40)))
    elif kind == "staged":
        claim |= {"incident": "theft", "authorities": "None", "witnesses": 0}
        claim["months_insured"] = int(random.integers(0, 8))
        claim["amount"] = claim["car_value"] * random.uniform(0.4, 1)
    else:
        claim["prior_claims"] = int(random.integers(3, 8))
        claim["amount"] *= random.uniform(1.5, 3)


def claims(count: int, seed: int = 0) -> Iterator[tuple[dict, bool]]:
    """Each claim, and whether it truly is a fraud."""
    random = np.random.default_rng(seed)
    for number in random.choice(900_000, count, replace=False) + 100_000:
        claim = {"policy": f"P-{number}"} | honest_claim(random)
        is_fraud = random.random() < 0.03
        if is_fraud:
            make_fraudulent(claim, random)
        claim["amount"] = f"{claim['amount']:.2f}"
        if random.random() < 0.02:
            claim["age"] = "n/a"
        flagged = random.random() < (0.8 if is_fraud else 0.005)
        claim["fraud"] = ("yes" if flagged else "no") if random.random() < 0.5 else ""
        yield claim, is_fraud


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", nargs="?", default="claims.csv")
    parser.add_argument("--rows", type=int, default=5_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rows = [claim for claim, _ in claims(args.rows, args.seed)]
    with open(args.path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
