"""Writing the model file: versioned JSON, described in docs/model-file.md."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from datetime import date, time, timedelta
from os import PathLike
from typing import Any

import numpy as np
from msgspec import to_builtins

from ebm_engine.files import replacing
from ebm_engine.model.edits import REBASE
from ebm_engine.model.features import Feature
from ebm_engine.model.findings import FIRST_FINDING_KINDS, Finding
from ebm_engine.model.holdout import HoldoutMetrics
from ebm_engine.model.losses.cox import BaselineHazard
from ebm_engine.model.model import Model
from ebm_engine.model.read_options import FIRST_COLUMN_TYPES, Style, TrainingFile
from ebm_engine.model.spread import Spread
from ebm_engine.model.survival import baseline_hazard
from ebm_engine.model.terms import Term
from ebm_engine.text import CLOCK_KINDS, level_name

FORMAT_VERSION = 3
FORMAT = "ebm-workbench-model"


def write_model(model: Model, path: str | PathLike[str]) -> None:
    classes, schema = model.classes, to_builtins(model.schema)
    file = schema.pop("training_file")  # the recipe has always held it
    document = {
        "format": FORMAT,
        "format_version": _least_version(model),
        "target_name": model.target_name,
        "objective": model.loss.objective,
        "link": model.loss.link.name,
        "classes": None if classes is None else classes.tolist(),
        "class_dtype": None if classes is None else classes.dtype.str,
        "cutoff": model.cutoff,
        "intercept": model.intercept.tolist(),
        "named_columns": model.schema.by_name,
        "settings": {name: _plain(value) for name, value in model.settings.items()},
        "recipe": model.recipe and {**to_builtins(model.recipe), "reading": file},
        "schema": schema,
        "test_metrics": model.test_metrics and _metrics_entry(model.test_metrics),
        **_findings_entries(model.findings),
        "influences": to_builtins(model.influences),
        "purpose": model.purpose,
        "kept_terms": model.kept_terms,
        "point_scale": to_builtins(model.point_scale),
        "provenance": to_builtins(model.provenance),
        **_optional_entries(model),
        "edit_history": [asdict(revision) for revision in model.revisions],
        "features": [_feature_entry(feature) for feature in model.features],
        "terms": [_term_entry(term) for term in model.terms],
    }
    text = compact(document)
    with replacing(path) as draft:
        draft.write_text(f'{text[:-1]},"checksum":"{checksum(text)}"}}', "utf-8")


def _optional_entries(model: Model) -> dict[str, Any]:
    entries = {}
    if spread := model.spread:
        entries["spread"] = _fields(spread) | {"terms": list(map(_term_entry, spread.terms))}
    if model.trials:
        entries["trials"] = to_builtins(model.trials)
    if model.is_survival:
        entries["baseline_hazard"] = _fields(baseline_hazard(model))
    return entries


def _fields(record: Spread | BaselineHazard) -> dict[str, Any]:
    return {key: v.tolist() if isinstance(v, np.ndarray) else v for key, v in vars(record).items()}


def _least_version(model: Model) -> int:
    """Return 1, unless a reader of that version would misread a column or an edit."""
    schema, actions = model.schema, {edit.action for one in model.revisions for edit in one.edits}
    if schema.formulas or REBASE in actions or not model.loss.fits_mean:
        return 3
    file = schema.training_file or TrainingFile()
    if any(rule.type not in (None, *FIRST_COLUMN_TYPES) for rule in file.options.columns.values()):
        return 2
    roles = schema.target.column, schema.weight, schema.exposure
    for column in filter(None, (*schema.columns, *roles)):
        written = schema.notation(column)
        if (
            column.kind in CLOCK_KINDS
            or written.style not in (None, Style.ONE_UNIT)
            or written.decimal
            or written.day_first not in (None, file.habits.day_first)
        ):
            return 2
    return 1


def compact(document: dict[str, Any]) -> str:
    return json.dumps(document, allow_nan=False, separators=(",", ":"))


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _metrics_entry(metrics: HoldoutMetrics) -> dict[str, Any]:
    return {name: value for name, value in asdict(metrics).items() if value is not False}


def _feature_entry(feature: Feature) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": feature.name, "kind": feature.kind}
    if feature.bands is not None:
        entry |= {"bands": feature.bands.tolist(), "special": feature.special}
    if feature.has_levels:
        return entry | {"levels": feature.levels}
    arrays = {name: getattr(feature, name).tolist() for name in ("cuts", "lowest", "highest")}
    return entry | arrays


def _term_entry(term: Term) -> dict[str, Any]:
    tables = {
        "scores": term.scores,
        "spread": term.standard_errors,
        "counts": term.counts,
        "observed": term.observed,
        "predicted": term.predicted,
        "exposures": term.exposures,
        "bag_differences": term.bag_differences,
        "weights": term.weights,
        "edited": None if term.edited is None else term.edited.astype(int),
    }
    return {
        "features": term.features,
        "axes": [axis.tolist() for axis in term.axes],
        **{name: table.tolist() for name, table in tables.items() if table is not None},
    }


def _plain(value: Any) -> Any:
    """Make a setting fit for JSON. Keys need not be text, so a dict becomes a list of its items."""
    if isinstance(value, Mapping):
        return {"items": [[_plain(key), _plain(entry)] for key, entry in value.items()]}
    if isinstance(value, date | time | timedelta | np.datetime64):
        return level_name(value)
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    return [_plain(entry) for entry in value] if hasattr(value, "__iter__") else None


def _findings_entries(findings: tuple[Finding, ...] | None) -> dict[str, Any]:
    """List the findings in full, and as the first release reads them: it refuses anything more."""
    if findings is None:
        return {"findings": None}
    full, keys = list(map(asdict, findings)), ("kind", "feature", "value", "message", "others")
    first = [{key: one[key] for key in keys} for one in full if one["kind"] in FIRST_FINDING_KINDS]
    return {"findings": first, "all_findings": full}
