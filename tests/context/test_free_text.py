import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict

import outskirts

COMMON = "see you at home later today thanks call me when the bus is here ok love dinner soon"
LURES = "winner prize claim urgent voucher"


def messages(rng, count=1500):
    is_spam = rng.random(count) < 0.08
    words = [rng.choice(COMMON.split(), rng.integers(5, 12)).tolist() for _ in is_spam]
    for row in np.flatnonzero(is_spam):
        words[row][:2] = rng.choice(LURES.split(), 2)
    return pd.DataFrame({"body": list(map(" ".join, words))}), is_spam


def test_a_few_flags_teach_as_much_as_they_do_a_regression_on_runs(rng):
    table, is_spam = messages(rng)
    flags = is_spam & (rng.random(len(table)) < 0.2)
    found = outskirts.scan(table.assign(spam=np.where(flags, 1, np.nan)), "spam")
    runs = TfidfVectorizer(analyzer="char", ngram_range=(2, 4)).fit_transform(table.body)
    peer = LogisticRegression(class_weight="balanced")
    theirs = cross_val_predict(peer, runs, flags, method="decision_function")
    ours, best = (average_precision_score(is_spam, scores) for scores in (found.scores, theirs))
    assert ours > best - 0.03 > 0.85
    assert "reads like the flagged rows" in found.outliers(1)[0].reasons
    texts = ["URGENT  winner see you later", "urgent winner see you later", "see you at home later"]
    scores = [found.model.score_one({"body": text}).score for text in texts]
    assert scores[0] == scores[1] > scores[2]
    assert scores == found.model.outlier_score({"body": texts}).tolist()


def test_without_flags_an_unusual_text_raises_an_alarm(rng):
    table = messages(rng)[0].assign(x=rng.normal(size=1500))
    table.loc[7, "body"] = "Пожалуйста, перезвоните; DROP TABLE users"
    table.loc[8, "body"] = None
    found = outskirts.scan(table)
    assert found.is_outlier[7] and not found.is_outlier[8]
    assert "Text: body" in found.summary()
    new = messages(rng)[0].assign(x=rng.normal(size=1500))
    assert (found.model.predict(new) == -1).mean() < 0.025


def test_names_are_read_and_numbers_that_were_handed_out_are_not(rng):
    is_made_up = rng.random(2000) < 0.05
    words, letters = COMMON.split(), list("bcdfghjkqvwxz")
    hosts = [
        "".join(rng.choice(letters, rng.integers(7, 14)) if odd else rng.choice(words, 4)) + ".com"
        for odd in is_made_up
    ]
    flags = np.where(is_made_up & (rng.random(2000) < 0.3), 1, np.nan)
    ids = [f"Q-{number}" for number in np.argsort(np.argsort(is_made_up))]
    table = {"query": ids, "host": hosts, "size": rng.normal(size=2000), "bad": flags}
    found = outskirts.scan(table, "bad")
    assert average_precision_score(is_made_up, found.scores) > 0.9
    assert found.model.schema_.needed == ["size", "host"]


def test_text_that_tells_nothing_of_the_flags_is_not_needed_later(rng):
    table = messages(rng)[0].assign(x=rng.normal(size=1500))
    model = outskirts.scan(table.assign(y=table.x + rng.normal(size=1500) > 2.5), "y").model
    assert model.schema_.needed == ["x"]


@pytest.mark.parametrize("text", ["", "\ud800", "x" * 100_000, "\0", 17], ids=range(5))
def test_any_cell_is_text(rng, text):
    model = outskirts.scan(messages(rng, 200)[0]).model
    assert np.isfinite(model.score_one({"body": text}).score)
