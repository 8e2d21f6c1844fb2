"""Of all the features that a context could give, keeps those that some member has a use for."""

from dataclasses import replace

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats, Integers, Run
from outskirts.tables.transforms.base import Taking, Use
from outskirts.tables.transforms.contextual import Contextual

# The learners get this many context features at most, judged on this many rows and as many flags.
_MOST_LEARNED, _JUDGED_ROWS = 32, 20_000
# A method that takes plain columns averages a deviation away, unless it has this weight.
_TELLING_WEIGHT = 0.3


def suits_any_method(use: Use, learns: bool = True) -> bool:
    return use.is_described or (learns and use.is_learned) or use.weight >= _TELLING_WEIGHT


def rows_to_judge_by(verdicts: Floats, n_rows: int) -> Integers:
    random, groups = np.random.default_rng(0), (np.flatnonzero(verdicts == -1), np.arange(n_rows))
    return np.union1d(*(random.choice(g, min(len(g), _JUDGED_ROWS), replace=False) for g in groups))


def evidence_in(measures: Floats, verdicts: Floats, run: Run) -> Floats:
    """For each column; above 0 if it tells of the flags."""
    return _core.context.evidence_for_flags(measures, np.flatnonzero(verdicts == -1), run)


def selected(
    transforms: list[Contextual], evidence: list[Floats], taking: Taking, plain: list[Use]
) -> list[Contextual]:
    """`evidence` is for each of a transform's features, and `plain` are the table's own."""
    least = np.sort(np.concatenate([[0], *evidence]))[::-1][_MOST_LEARNED:].max(initial=0)
    offered = [*plain, *(use for each in transforms for use in each.uses.values())]
    # The describers need something to describe.
    stand_in = not any(use.is_described for use in offered)
    chosen = []
    for each, strengths in zip(transforms, evidence, strict=True):
        telling, uses = dict(zip(each.uses, strengths > least, strict=True)), dict[str, Use]()
        for name, use in each.uses.items():
            is_described = use.is_described or (stand_in and (use.weight > 0 or name == "rarity"))
            is_learned = is_described or each.is_worth_learning(name, telling)
            own = replace(use, is_described=is_described, is_learned=is_learned)
            if taking == "columns":
                if suits_any_method(own):
                    uses[name] = replace(use, is_described=True, is_learned=True)
            elif is_learned or use.weight:
                uses[name] = own
        chosen += [replace(each, uses=uses)] if uses else []
    return chosen
