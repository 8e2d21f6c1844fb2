"""Version 1 kept a model's columns, scaling and calibration apart. They become one pipeline.

Its default detector cannot be put in today's terms. The core keeps that one's way of scoring, in
`migrations/version_1`.
"""

from typing import Any

import numpy as np

_WINDOW = 10_000
# What each role's column lacked. Percentages were whole points, any number could be a date, a
# number that was infinite or in another unit was blank, and times of day were in UTC.
_ADDED: dict[str, dict[str, Any]] = {
    "number": {
        "bare": 1.0,
        "percent": 0.0,
        "size": 0.0,
        "converts_units": False,
        "reads_infinite": False,
    },
    "date": {"earliest": -1e18, "latest": 1e18},
    "time": {"is_local": False},
    "category": {},
}


def to_version_2(content: dict[str, Any], arrays: list[Any]) -> dict[str, Any]:
    fitted = dict(content["fitted"])
    if "_columns" not in fitted:
        return content
    columns = fitted.pop("_columns")["record"][1]
    unordered, encoder = _unordered(columns), _encoder(**columns)
    if "_flagged" in fitted:  # its audit gave no ranges
        ranges = {"wrong_flag_range": [0.0, 1.0], "missed_range": [0.0, 1.0]}
        known = {"has_signal": True, "is_picked": False, "evidence_per_flag": 1.0}
        fitted["_certainty"] = _record("Certainty", **known, **ranges)
    if "_state" in fitted:
        fitted["_pipeline"] = _pipeline(encoder, fitted, unordered, arrays)
    else:
        fitted["_encoder"] = encoder
    if "_preparation" in fitted:
        fitted["_scaling"] = _scaling(fitted.pop("_preparation"), fitted.pop("_fill", None), arrays)
    return content | {"fitted": fitted}


def _record(kind: str, /, **fields: Any) -> dict[str, Any]:
    return {"record": [kind, fields]}


def _added(array: Any, arrays: list[Any]) -> dict[str, int]:
    arrays.append(array)
    return {"array": len(arrays) - 1}


def _scaling(preparation: Any, fill: Any, arrays: list[Any]) -> dict[str, Any]:
    preparation["native"][2]["model.passes_missing"] = _added(np.zeros(1, np.int64), arrays)
    return _record("Scaling", preparation=preparation, fill=fill)


def _pipeline(
    encoder: Any, fitted: dict[str, Any], unordered: set[int], arrays: list[Any]
) -> dict[str, Any]:
    state = dict(fitted.pop("_state")["record"][1])
    calibration = state.pop("calibration")["record"][1] | {"recent": _added(np.empty(0), arrays)}
    calibration["pending"] = fitted.pop("_unsorted", calibration["recent"])
    if "_recent" in fitted:  # a streaming model, which had none before its first update
        recent = fitted.pop("_recent") or fitted["_held_out"] or fitted["outlier_scores_"]
        calibration["recent"] = _added(arrays[recent["array"]][-_WINDOW:], arrays)
    # It had no tail.
    tail = {"start": [0], "end": [np.inf], "share": [1], "count": [1]}
    tail |= {"bends": [], "sums": [], "weights": []}
    calibration |= {
        f"tail.{name}": _added(np.array(own, float), arrays) for name, own in tail.items()
    }
    shares = _column_shares(arrays[state["usual_values"]["array"]], unordered, fitted, arrays)

    state["scaling"] = _scaling(state.pop("preparation"), state.pop("fill"), arrays)
    if (native := state["model"]["native"])[:2] == ["hybrid", "Hybrid"]:
        native[:2] = "ensemble", "Version1"
    if "_pairing" in fitted:
        detector = _record("MeasuredDetector", **state, pairing=fitted.pop("_pairing"))
    else:
        detector = _record("FittedDetector", **state)
    calibrator = _validation("Calibrator", calibration)
    return _record(
        "Pipeline", encoder=encoder, detector=detector, calibrator=calibrator, column_shares=shares
    )


def _validation(kind: str, fields: dict[str, Any]) -> dict[str, Any]:
    return {"native": ["validation", kind, {f"model.{name}": own for name, own in fields.items()}]}


def _unordered(columns: dict[str, Any]) -> set[int]:
    """The features whose usual values say nothing of later rows: categories and dates."""
    features = columns["schema"]["schema"]["features"] if columns["schema"] else []
    dates = {at for at, feature in enumerate(features) if feature["kind"] == "date"}
    return dates | set(columns["categorical"])


def _column_shares(usual: Any, skipped: set[int], fitted: Any, arrays: list[Any]) -> dict[str, Any]:
    """All that was kept of a column is its 5th, 50th and 95th percentiles."""
    ranges = [
        (column, *span)
        for column, (low, median, high) in enumerate(usual.T)
        if column not in skipped
        for span in [
            (-np.inf, low, 0.05),
            (-np.inf, median, 0.5),
            (median, np.inf, 0.5),
            (high, np.inf, 0.05),
        ]
    ]
    columns, lows, highs, shares = np.array(ranges, float).reshape(-1, 4).T.copy()
    count = min(len(arrays[fitted["outlier_scores_"]["array"]]), 1000)
    fields = {"rows": np.array([count], float), "columns": columns.astype(np.uint32)}
    fields |= {"lows": lows, "highs": highs, "shares": shares}
    return _validation("ColumnShares", {name: _added(own, arrays) for name, own in fields.items()})


def _encoder(count: int, names: Any, categorical: Any, schema: Any) -> dict[str, Any]:
    if schema is not None:
        return _schema(**schema["schema"])
    if names is None:
        return _record("Positional", count=count, categorical=categorical)
    number = {"role": "number", "missing": [], "decimal": ".", "unit": ""}
    features = [{"kind": "value", "sources": [name]} for name in names]
    return _schema([number | {"name": name} for name in names], features, None)


def _schema(columns: Any, features: Any, identifier: Any) -> dict[str, Any]:
    roles = {column["name"]: column.pop("role") for column in columns}
    used = []
    for column in columns:
        if (role := roles[column["name"]]) in _ADDED:
            points = {"percent": 1.0} if column.get("unit") == "%" else {}
            used.append(_record(f"{role.title()}Column", **column, **_ADDED[role] | points))
    transforms: list[dict[str, Any]] = []
    for feature in features:
        kind, sources = feature["kind"], feature["sources"]
        if kind == "date":
            span = dict(zip(("last", "horizon", "typical"), feature["parameters"], strict=True))
            transforms.append(
                _record("Calendar", sources=sources, **span, parts=[], is_local=False)
            )
        elif kind in ("weekend", "time"):
            transforms[-1]["record"][1]["parts"].append(kind)
        else:
            transforms.append(_record(kind.title(), sources=sources))
    return _record(
        "Schema",
        roles={"dict": roles},
        columns=used,
        transforms=transforms,
        identifier=identifier,
        index=[],
    )
