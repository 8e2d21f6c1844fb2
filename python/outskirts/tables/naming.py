"""What a column's name says about the whole numbers in it."""

import re

# By the last word. The first kind never names a quantity, and the second seldom does.
_CODES = """id uuid guid code zip zipcode postcode phone ssn sku iban ean upc isbn mcc no nr acct
    account ref serial key cheque invoice"""
_NUMBERINGS = "num number"
# These name a quantity, such as a price index, as often as they count the rows.
_POSITIONS = "index idx row"
_QUANTITIES = """amount total sum count size bytes price cost value balance salary income revenue
    sales population volume duration distance weight quantity qty age"""
_PERIODS = "year yr fy quarter month week day hour version period"
_THINGS = "cust|customer|user|account|acct|order|invoice|vendor|product|item|store|card|transaction"


def hint_of(name: str) -> str:
    """ "code", "numbering", "position", "quantity", "date", "time", "period", or nothing."""
    *before, last = _words(name)
    if last in ("date", "datetime", "timestamp", "dob") or before[:1] == ["date"]:
        return "quantity" if before[-1:] == ["to"] else "date"  # as in "paid to date"
    if last in ("at", "time", "ts"):
        return "time"
    if period_of(name):
        return "period"
    if {"of", "per"} & {*before} or (before[:1] in (["n"], ["num"], ["total"])):
        return "quantity"  # "lines of code", "calls per account"
    if last in _CODES.split() or (before[:1] == ["id"] and last not in _QUANTITIES.split()):
        return "code"
    if last in _NUMBERINGS.split():
        is_plural = bool(before) and re.search("[^su]s$", before[-1])
        return "quantity" if is_plural else "numbering"
    if last in _POSITIONS.split():
        return "position"
    return "quantity" if {*before, last} & set(_QUANTITIES.split()) else ""


def period_of(name: str) -> str:
    """ "month" for `fiscal_month` or `week` for `WeekOfYear`; nothing for `rent_per_month`."""
    words = _words(name)
    period = words[0] if words[1:2] == ["of"] else words[-1]
    is_measure = {"per", "last", "a", *_QUANTITIES.split()} & {*words}
    return period if period in _PERIODS.split() and not is_measure else ""


def is_birth_date(name: str) -> bool:
    return any(word.startswith(("birth", "born", "dob")) for word in _words(name))


def _words(name: str) -> list[str]:
    # "VendorNum", "customerid" and "Cheque #" all end in a word of their own.
    spaced = re.sub(rf"(?i)\b({_THINGS})(id|no|num|number|code|key)$", r"\1 \2", name)
    spaced = re.sub(r"(?<![A-Za-z])NO(?=2(?![0-9]))", "NOX", spaced)  # the gas is no number
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", re.sub("#$", " no", spaced))
    return [word.lower() for word in words] or [""]
