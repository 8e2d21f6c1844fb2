"""Which keys get peers, and for which quantities."""

from collections.abc import Collection, Iterator

from outskirts import _core
from outskirts._base.types import Floats
from outskirts.tables.context import NO_VERDICTS, Context
from outskirts.tables.planning.casting import MOST_KEYS, Cast
from outskirts.tables.planning.keys import MOST_CATEGORIES
from outskirts.tables.planning.quantities import NARROW, Found, quantities_by
from outskirts.tables.transforms.base import EVIDENCE, Use, deviation
from outskirts.tables.transforms.peers import Peers

_MOST_PAIRS = 8  # of a key and a quantity
# The detector sees a category beside a number anyway. So it must narrow a quantity to this share,
# and a plain column gets this share of its weight.
_CATEGORY_NARROWING, _CATEGORY_SHARE = 0.5, 0.02
# A category's flag rates draw the learners away from what unlabelled kinds of outlier share with
# the flagged ones. So it has none unless this share of its rows are in values that they cannot see.
_UNSEEN_SHARE = 0.01
# A rare key is unusual, unless there are so many that new ones must be common.
_MOST_FIXED_KEYS, _RARITY_WEIGHT = 1_000, 0.05


def fit_peers(
    cast: Cast, context: Context, records: Floats, verdicts: Floats, skipped: Collection[str]
) -> Iterator[Peers]:
    keys = [key for key in cast.distinct_keys if key.name not in skipped][:MOST_KEYS]
    weights = _weights([key.name for key in keys], cast, context, records)
    has_time = cast.schema.time is not None
    if has_time:  # a flag may then count only once it has arrived, which is for a history to say
        verdicts = NO_VERDICTS
    for key in keys:
        quantities, uses = [found for name, found in weights if name == key.name], dict[str, Use]()
        for at, found in enumerate(quantities):
            uses[f"deviation{at}"] = deviation(weights[key.name, found])
            uses |= {f"{kind}{at}": EVIDENCE for kind in ("gap", "spread", "nearest")}
        if key.size > MOST_CATEGORIES:
            is_fixed = key.size <= _MOST_FIXED_KEYS and not has_time
            uses |= {"size": EVIDENCE, "rarity": deviation(_RARITY_WEIGHT * is_fixed)}
        if len(verdicts) and (key.name in cast.schema.entities or key.unseen_share > _UNSEEN_SHARE):
            uses |= dict.fromkeys(["flag_rate", "flag_share", "verdict_share"], EVIDENCE)
        if uses:
            place = context.places[key.name]
            model = _core.context.Peers(records, place, [*quantities], verdicts, cast.run)
            yield Peers(model, uses, key.name, [found.names(context) for found in quantities])


def _weights(
    keys: list[str], cast: Cast, context: Context, records: Floats
) -> dict[tuple[str, Found], float]:
    """The key that narrows a quantity most has the say on it, and a ratio has it for its parts."""
    entities = cast.schema.entities
    pairs = [
        (key, found)
        for key in keys
        for found in quantities_by(key, cast, context, records)
        if found.narrowing < (NARROW if key in entities else _CATEGORY_NARROWING)
    ]
    pairs.sort(key=lambda pair: (pair[1].is_attribute, pair[1].narrowing))
    weights, spoken_for = dict[tuple[str, Found], float](), list[set[str]]()
    for key, found in pairs[:_MOST_PAIRS]:
        share = _CATEGORY_SHARE if found.divisor is None and key not in entities else 1
        parts = set(found.names(context))
        weights[key, found] = 0 if any(parts <= own for own in spoken_for) else share * found.weight
        spoken_for += [parts] if share == 1 else []
    return weights
