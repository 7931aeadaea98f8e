"""A model from the entries of its parsed file, each checked against the others."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import convert

from ebm_engine.arrays import Labels
from ebm_engine.model.edits import Revision
from ebm_engine.model.features import FEATURE_KINDS, Feature
from ebm_engine.model.findings import Finding
from ebm_engine.model.holdout import HoldoutMetrics
from ebm_engine.model.influences import Influence
from ebm_engine.model.losses.cox import BaselineHazard, CoxLoss
from ebm_engine.model.losses.registry import find_loss
from ebm_engine.model.migration import inferred_schema
from ebm_engine.model.model import Model
from ebm_engine.model.point_scale import PointScale
from ebm_engine.model.provenance import Provenance
from ebm_engine.model.read_options import TrainingFile
from ebm_engine.model.recipe import Recipe
from ebm_engine.model.schema import Schema
from ebm_engine.model.spread import ERROR_SHARES, Spread
from ebm_engine.model.terms import Term
from ebm_engine.model.trials import Trials


def _require(holds: Any, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _array(values: Any, what: str, shape: tuple[int, ...], dtype: Any = np.float64) -> Any:
    array = np.array(values, dtype=dtype)
    _require(array.shape == shape, f"{what} has shape {array.shape} instead of {shape}")
    _require(np.isfinite(array).all(), f"{what} holds something other than finite numbers")
    return array


def model_of(document: dict[str, Any]) -> Model:
    """Build the model. A damaged document raises one of Python's own errors, with the fault."""
    classes, objective = document["classes"], document["objective"]
    if classes is None:
        loss, width = find_loss(objective), 1
        loss = CoxLoss(_hazard(document["baseline_hazard"])) if loss.is_survival else loss
    else:
        classes = np.array(classes, dtype=document["class_dtype"])
        _require(
            len(set(classes.tolist())) == len(classes) > 1, "its classes are not all different"
        )
        loss = find_loss(objective, len(classes))
        width = 1 if len(classes) == 2 else len(classes)
    _require(document["link"] == loss.link.name, f"its link does not belong to {objective}")
    cutoff = float(document["cutoff"])
    _require(math.isfinite(cutoff) and 0 <= cutoff <= 1, "its cutoff is not between 0 and 1")
    features = tuple(_with_bands(_feature(entry), entry) for entry in document["features"])
    recipe, file = stored_recipe(document["recipe"])
    if "schema" in document:
        schema = replace(convert(document["schema"], Schema), training_file=file)
        _check_schema(schema, features, classes)
    else:
        naming = document["target_name"], bool(document["named_columns"])
        schema = inferred_schema(features, classes, *naming, recipe, file)
    return Model(
        features,
        tuple(_term(entry, features, width) for entry in document["terms"]),
        _array(document["intercept"], "the intercept", (width,)),
        loss,
        schema,
        classes,
        cutoff,
        {name: _setting(value) for name, value in document["settings"].items()},
        recipe,
        convert(document["test_metrics"], HoldoutMetrics | None),
        convert(document.get("all_findings", document.get("findings")), tuple[Finding, ...] | None),
        convert(document["edit_history"], tuple[Revision, ...]),
        str(document["purpose"]),
        _influences(document.get("influences", ()), width),
        convert(document.get("kept_terms", ()), tuple[tuple[str, ...], ...]),
        convert(document.get("point_scale"), PointScale | None),
        convert(document.get("provenance"), Provenance | None),
        _spread(document["spread"], features) if "spread" in document else None,
        convert(document.get("trials"), Trials | None),
    )


def _influences(entries: Any, width: int) -> tuple[Influence, ...]:
    found: tuple[Influence, ...] = convert(entries, tuple[Influence, ...])
    fits = all(len(one.on_score) == len(one.on_outcome) == width for one in found)
    _require(fits, "an influence does not have a figure for each class")
    return found


def stored_recipe(entry: Mapping[str, Any] | None) -> tuple[Recipe | None, TrainingFile | None]:
    if entry is None:
        return None, None
    return convert(entry, Recipe), convert(entry["reading"] or {}, TrainingFile)


def _check_schema(schema: Schema, features: tuple[Feature, ...], classes: Labels | None) -> None:
    names = schema.column_by_name.keys()
    _require(
        names >= {column.source for column in schema.derived if not column.formula}
        and names | schema.derived_by_name.keys() >= {feature.name for feature in features},
        "its schema lacks a feature's column",
    )
    for name, formula in schema.formulas.items():
        is_whole = len(schema.derived_by_name[name].typical) == len(formula.columns)
        _require(is_whole, f"the formula {name!r} lacks a typical value")
    grouped = [name for members in schema.groups.values() for name in members]
    _require(
        len(grouped) == len({feature.name for feature in features}.intersection(grouped)),
        "its groups do not divide its features",
    )
    positions = set(range(0 if classes is None else len(classes)))
    _require(positions >= set(schema.target.class_of_level.values()), "a level has no class")


def _feature(entry: dict[str, Any]) -> Feature:
    name, kind = entry["name"], entry["kind"]
    _require(
        isinstance(name, str) and kind in FEATURE_KINDS, f"the feature {name!r} is of no known kind"
    )
    if Feature(name, kind).has_levels:
        levels = tuple(entry["levels"])
        distinct_texts = {level for level in levels if isinstance(level, str)}
        _require(
            len(distinct_texts) == len(levels), f"the levels of {name!r} are not distinct text"
        )
        return Feature(name, kind, levels=levels)
    size = len(entry["cuts"])
    cuts = _array(entry["cuts"], f"the cuts of {name!r}", (size,))
    _require((cuts[1:] > cuts[:-1]).all(), f"the cuts of {name!r} are out of order")
    ends = (_array(entry[end], f"{end} of {name!r}", (size + 1,)) for end in ("lowest", "highest"))
    return Feature(name, kind, cuts, *ends)


def _with_bands(feature: Feature, entry: dict[str, Any]) -> Feature:
    if "bands" not in entry:
        return feature
    what = f"the bands of {feature.name!r}"
    bands = _array(entry["bands"], what, (feature.n_bins,), np.int64)
    is_whole = bands[0] == 0 and set(bands[1:].tolist()) == set(range(1, bands.max() + 1))
    _require(bands.max() < feature.n_bins and is_whole, f"{what} are not numbered in turn")
    return replace(feature, bands=bands, special=convert(entry["special"], tuple[float, ...]))


def _term(entry: dict[str, Any], features: tuple[Feature, ...], width: int) -> Term:
    positions = tuple(entry["features"])
    known = len(positions) in (1, 2) and all(
        0 <= position < len(features) for position in positions
    )
    _require(known, f"a term refers to the features {list(positions)}")
    name = repr(" & ".join(features[position].name for position in positions))
    axes = tuple(
        _array(axis, f"an axis of {name}", (features[position].n_bins,), np.int64)
        for position, axis in zip(positions, entry["axes"], strict=True)
    )
    _require(all(axis.min() == 0 for axis in axes), f"an axis of {name} points outside its table")
    shape = tuple(int(axis.max()) + 1 for axis in axes)

    def table(part: str, *classes: int, dtype: Any = np.float64) -> Any:
        return _array(entry[part], f"the table of {part} for {name}", (*shape, *classes), dtype)

    def optional(part: str, *classes: int, dtype: Any = np.float64) -> Any:
        return table(part, *classes, dtype=dtype) if part in entry else None

    return Term(
        positions,
        axes,
        table("scores", width),
        table("spread", width),
        table("counts", dtype=np.int64),
        (table if len(positions) == 1 else optional)("observed", width),
        optional("weights"),
        optional("edited", width, dtype=bool),
        optional("predicted", width),
        optional("exposures"),
        optional("bag_differences", width, *np.shape(entry.get("bag_differences") or [])[-1:]),
    )


def _spread(entry: dict[str, Any], features: tuple[Feature, ...]) -> Spread:
    what, bands, groups = "the intervals", len(entry["cuts"]) + 1, len(entry["errors"])
    spread = Spread(
        tuple(_term(one, features, 1) for one in entry["terms"]),
        float(entry["power"]),
        _array(entry["cuts"], what, (bands - 1,)),
        _array(entry["sizes"], what, (bands,)),
        _array(entry["groups"], what, (bands,), np.int64),
        _array(entry["errors"], what, (groups, len(ERROR_SHARES))),
        _array(entry["zeros"], what, (bands,)),
        bool(entry["is_never_negative"]),
        int(entry["version"]),
        float(entry["level"]),
    )
    is_sound = set(spread.groups.tolist()) <= set(range(groups)) and 0 < spread.level < 1
    _require(is_sound and not any(term.is_pair for term in spread.terms), f"{what} do not fit")
    return spread


def _hazard(entry: dict[str, Any]) -> BaselineHazard:
    what, shape = "the baseline hazard", (len(entry["times"]),)
    times, cumulative = (_array(entry[key], what, shape) for key in ("times", "cumulative"))
    rises = all(len(one) and (np.diff(one, prepend=0) >= 0).all() for one in (times, cumulative))
    _require(rises and times[0] <= entry["horizon"] <= entry["longest"], f"{what} does not rise")
    longest, horizon = float(entry["longest"]), float(entry["horizon"])
    return BaselineHazard(times, cumulative, longest, horizon, int(entry["version"]))


def _setting(value: Any) -> Any:
    return dict(value["items"]) if isinstance(value, dict) else value
