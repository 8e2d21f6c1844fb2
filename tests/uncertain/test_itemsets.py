import pytest
from hypothesis import given
from hypothesis import strategies as st

from outskirts.uncertain import frequent_itemsets
from reference.uncertain import itemset_supports

BASKETS = [
    {"a": 0.9, "b": 0.5},
    {"a": 0.4, "b": 1, "c": 0.5},
    {"b": 0.6, "c": 0.8},
    {"a": 1, "c": 0.25},
]
SUPPORTS = {"a": 2.3, "b": 2.1, "c": 1.55, "ab": 0.85, "ac": 0.45, "bc": 0.98, "abc": 0.2}


@pytest.mark.parametrize("least", SUPPORTS.values())
def test_worked_example_with_each_support_as_the_threshold(least):
    expected = {frozenset(items): value for items, value in SUPPORTS.items() if value >= least}
    assert frequent_itemsets(BASKETS, least) == pytest.approx(expected)


# Eighths multiply and add without rounding.
@given(
    st.lists(
        st.dictionaries(st.integers(0, 6), st.integers(0, 8).map(lambda n: n / 8)), max_size=12
    ),
    st.integers(1, 40).map(lambda n: n / 16),
)
def test_it_matches_brute_force(transactions, least):
    supports = itemset_supports(transactions)
    expected = {items: value for items, value in supports.items() if value >= least}
    assert frequent_itemsets(transactions, least) == expected


def test_an_explosion_is_refused_and_the_limit_itself_is_not():
    with pytest.raises(ValueError, match=r"more than 200000 .* Raise min_support"):
        frequent_itemsets([dict.fromkeys(range(100), 1.0)] * 1000, 1)
    assert len(frequent_itemsets(BASKETS, 0.1, max_itemsets=7)) == 7
    with pytest.raises(ValueError, match="more than 5 "):
        frequent_itemsets(BASKETS, 0.3, max_itemsets=5)


@pytest.mark.parametrize("probability", [1.5, -0.1, float("nan"), "0.5", None])
def test_a_bad_probability_is_named(probability):
    with pytest.raises(ValueError, match="Transaction 4 gives 'z' the probability"):
        frequent_itemsets([*BASKETS, {"z": probability}], 1)


def test_a_list_of_items_is_refused_with_the_cure():
    with pytest.raises(TypeError, match=r"dict\.fromkeys"):
        frequent_itemsets([["a", "b"]], 1)
