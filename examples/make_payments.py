"""Write an invented table of card payments, as an analyst might receive it.

    python examples/make_payments.py payments.csv

Each card has its own pace, usual amount and shops. About 2% of the payments are frauds: on stolen
cards, at shops that have been broken into, and single large ones. Most of them look ordinary by
themselves. The labels miss a third of the frauds and flag some honest payments, and half of the
other rows have none.
"""

import argparse
import csv
from datetime import datetime, timedelta

import numpy as np

START, DAYS, DAY = datetime(2024, 3, 1), 90, 86_400
ROWS_PER_CARD, CARDS_PER_SHOP = 60, 2
CHANNELS = {"chip": 0.55, "contactless": 0.3, "online": 0.15}


def payments(count: int, seed: int = 0) -> tuple[dict[str, list], np.ndarray]:
    """The table's columns, in time order, and each row's kind of fraud or else ""."""
    random = np.random.default_rng(seed)
    n_cards = max(count // ROWS_PER_CARD, 4)
    n_shops = max(n_cards // CARDS_PER_SHOP, 4)
    pace, usual = random.gamma(4, size=n_cards), random.lognormal(3.6, 0.9, n_cards)
    card = random.choice(n_cards, count, p=pace / pace.sum())
    shop = random.integers(n_shops, size=(n_cards, 8))[card, random.integers(8, size=count)]
    shop = np.where(random.random(count) < 0.1, random.integers(n_shops, size=count), shop)
    second = DAY * random.integers(DAYS, size=count) + random.normal(14, 4, count) % 24 * 3600
    amount = usual[card] * random.lognormal(0, 0.4, count)
    kind = np.full(count, "", object)

    for broken in random.choice(n_shops, max(n_shops // 15, 1), replace=False):
        days = second / DAY - random.uniform(0, DAYS - 20)
        kind[(shop == broken) & (days > 0) & (days < 20)] = "shop"
    large = random.choice(count, count // 500, replace=False)
    amount[large], kind[large] = usual[card[large]] * random.uniform(7, 12, len(large)), "large"
    for spree in random.choice(count, (count // 2500, 8), replace=False):
        card[spree], kind[spree] = card[spree[0]], "stolen"
        second[spree] = second[spree[0]] + random.uniform(0, 5400, len(spree))
        shop[spree] = random.integers(n_shops, size=len(spree))
        amount[spree] = usual[card[spree]] * random.lognormal(0.4, 0.4, len(spree))

    is_flagged = random.random(count) < np.where(kind != "", 0.67, 0.001)
    label = np.where(is_flagged, "yes", np.where(random.random(count) < 0.5, "no", ""))
    order = np.argsort(second, kind="stable")
    columns = {
        "payment": [f"T{number}" for number in range(100_001, 100_001 + count)],
        "paid": [str(START + timedelta(seconds=int(at))) for at in second[order]],
        "card": [f"card-{number + 1}" for number in card[order]],
        "shop": [f"shop-{number + 1}" for number in shop[order]],
        "channel": random.choice(list(CHANNELS), count, p=list(CHANNELS.values())).tolist(),
        "amount": amount[order].round(2).tolist(),
        "fraud": label[order].tolist(),
    }
    return columns, kind[order]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", nargs="?", default="payments.csv")
    parser.add_argument("--rows", type=int, default=30_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    columns = payments(args.rows, args.seed)[0]
    with open(args.path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerows([list(columns), *zip(*columns.values(), strict=True)])


if __name__ == "__main__":
    main()
