"""Version 1 kept a model's columns, scaling and calibration apart. They become one pipeline.

Its default detector cannot be put in today's terms. The core keeps that one's way of scoring, in
`migrations/version_1`.
"""

from typing import Any

import numpy as np

_WINDOW = 10_000
# What each role's column lacked. Percentages were whole points, any number could be a date, and a
# number that was infinite or in another unit was blank.
_ADDED = {
    "number": {
        "bare": 1.0,
        "percent": 0.0,
        "size": 0.0,
        "converts_units": False,
        "reads_infinite": False,
    },
    "date": {"earliest": -1e18, "latest": 1e18},
    "time": {},
    "category": {},
}


def to_version_2(content: dict[str, Any], arrays: list[Any]) -> dict[str, Any]:
    fitted = dict(content["fitted"])
    if "_columns" not in fitted:
        return content
    encoder = _encoder(**fitted.pop("_columns")["record"][1])
    if "_state" in fitted:
        fitted["_pipeline"] = _pipeline(encoder, fitted, arrays)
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


def _pipeline(encoder: Any, fitted: dict[str, Any], arrays: list[Any]) -> dict[str, Any]:
    state = dict(fitted.pop("_state")["record"][1])
    calibration = state.pop("calibration")["record"][1] | {"recent": _added(np.empty(0), arrays)}
    calibration["pending"] = fitted.pop("_unsorted", calibration["recent"])
    if "_recent" in fitted:  # a streaming model, which had none before its first update
        recent = fitted.pop("_recent") or fitted["_held_out"] or fitted["outlier_scores_"]
        calibration["recent"] = _added(arrays[recent["array"]][-_WINDOW:], arrays)
    stored = {f"model.{name}": array for name, array in calibration.items()}

    state["scaling"] = _scaling(state.pop("preparation"), state.pop("fill"), arrays)
    if (native := state["model"]["native"])[:2] == ["hybrid", "Hybrid"]:
        native[:2] = "ensemble", "Version1"
    if "_pairing" in fitted:
        detector = _record("MeasuredDetector", **state, pairing=fitted.pop("_pairing"))
    else:
        detector = _record("FittedDetector", **state)
    calibrator = {"native": ["validation", "Calibrator", stored]}
    return _record("Pipeline", encoder=encoder, detector=detector, calibrator=calibrator)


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
            transforms.append(_record("Calendar", sources=sources, **span, parts=[]))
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
