"""Sentences and number formats that the pages, the charts and the command line share."""

import logging
import math
import traceback
from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime
from typing import Any

from ebm_engine import EBMError
from ebm_engine.explain import RowAccount
from ebm_engine.model import (
    CANCELLING,
    CAPPED,
    CHANGING_HAZARD,
    IDENTIFIER,
    INFORMATIVE_MISSING,
    LEAK,
    NO_SIGNAL,
    OUTLIER,
    REDUNDANT,
    SUSPICIOUS_VALUE,
    THIN_DATA,
    TOO_GOOD,
    HoldoutMetrics,
    Model,
    class_names,
    outcome_name,
    percent,
    predicted_thing,
    scored_thing,
    target_title,
)
from ebm_engine.text import all_of, count, number_text
from ebm_engine.training import BINNING, CHOOSING, COMPILING, FINISHING, MAINS, PAIRS, RANKING

_LARGE = 100  # R² has no lower limit, and decimals say nothing this far out

STAGE_NAMES = {
    COMPILING: "Compiling the engine (first run only)",
    CHOOSING: "Trying alternatives",
    BINNING: "Binning",
    MAINS: "Boosting features",
    RANKING: "Ranking pairs",
    PAIRS: "Boosting pairs",
    FINISHING: "Finishing",
}


FINDING_NAMES = {
    LEAK: "Leak",
    TOO_GOOD: "Too good to be true",
    CANCELLING: "Effects cancel",
    SUSPICIOUS_VALUE: "Suspicious value",
    OUTLIER: "Outlier",
    NO_SIGNAL: "No signal",
    IDENTIFIER: "Identifier",
    CHANGING_HAZARD: "Changing hazard",
    THIN_DATA: "Thin data",
    REDUNDANT: "Redundant",
    INFORMATIVE_MISSING: "Informative gaps",
    CAPPED: "Capped",
}


def shortened(text: str, most: int) -> str:
    """Shorten users' text in the middle, since names tend to differ at their ends."""
    return text if len(text) <= most else f"{text[: most - most // 3 - 1]}…{text[-(most // 3) :]}"


def time_text(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}"


def explain(error: BaseException) -> str:
    if isinstance(error, EBMError):
        return str(error)
    if isinstance(error, OSError):
        return f"The workspace could not be read or written: {error.strerror}."
    if isinstance(error, MemoryError):
        return "There is not enough memory for this."
    # An error's own message may quote a row, so the log gets only its type and its place.
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger(__name__).error("Unexpected %s at\n%s", type(error).__name__, frames)
    return f"An unexpected {type(error).__name__}. The server's log has the details."


def metric_text(name: str, value: float | None) -> str:
    if value is None or math.isnan(value):
        return "undefined"
    if name == "accuracy":
        return f"{value:.1%}"
    if name == "log_loss" and not 0 < value < 0.001:
        return f"{value:.4f}"
    if name in ("f1", "auc", "r2", "concordance") and abs(value) < _LARGE:
        return f"{value:z.3f}"
    return number_text(value, 5 if name == "loss" else 4)


def difference_text(name: str, value: float) -> str:
    """Format a difference with one more digit than its metric gets, as differences are small."""
    if math.isnan(value):
        return "undefined"
    if name not in ("accuracy", "f1", "auc", "r2", "log_loss") or abs(value) >= _LARGE:
        return signed(value, 3)
    return format(value, "+z.2%" if name == "accuracy" else "+z.4f").replace("-", "\u2212")


def signed(value: float, digits: int = 4) -> str:
    return ("+" if value >= 0 else "\u2212") + number_text(abs(value), digits)


def rows_sentence(measured: HoldoutMetrics) -> str:
    used = f"Trained on {measured.training_rows:,} rows and tested on {measured.test_rows:,}."
    if measured.before_refit:
        used = (
            f"Trained on all {measured.training_rows + measured.test_rows:,} rows. The earlier "
            f"model was tested on {measured.test_rows:,} of them."
        )
    left_out = [f"{count(rows, 'row')} {fault}" for fault, rows in measured.left_out.items()]
    return f"{used} Left out: {', '.join(left_out)}." if left_out else used


def staleness(model: Model) -> list[str]:
    """Say why a model's test metrics are not its own, if they are not."""
    measured = model.test_metrics or HoldoutMetrics()
    refitted = (
        "This model was refitted on all rows. The metrics come from the model that was trained "
        "without the test rows."
    )
    edited = "The metrics were measured before the latest edits."
    return [refitted] * measured.before_refit + [edited] * measured.before_edits


def split_sentence(model: Model) -> str:
    """Say which rows the test metrics rest on, and what the baseline is."""
    recipe, split = model.recipe, ""
    if recipe and recipe.time:
        split = f" The test rows are the latest by {model.title(recipe.time)}."
    elif recipe and recipe.group:
        split = f" No {model.title(recipe.group)} is in both."
    guess = "the classes' overall shares"
    if model.classes is None:
        guess = "the same risk" if model.is_survival else f"the {model.loss.estimates}"
    if model.schema.exposure:
        guess = f"the overall rate, times {model.title(model.schema.exposure.name)}"
    rows = rows_sentence(model.test_metrics or HoldoutMetrics())
    baseline = f"“No model” always predicts {guess}."
    return f"{rows}{split}{weights_remark(model)} {baseline}{_cutoff_remark(model)}"


def _cutoff_remark(model: Model) -> str:
    if model.cutoff == 0.5:
        return ""
    said = f" Accuracy and F1 use the saved cut-off, {percent(model.cutoff)}."
    accuracy = (model.test_metrics or HoldoutMetrics()).baseline.get("accuracy")
    if accuracy is not None and accuracy < 0.5:
        said += (
            " With it, “No model” always names the rarer class; always naming the other is right "
            f"in {percent(1 - accuracy)} of the rows."
        )
    return said


def objective_sentence(model: Model) -> str:
    return f"The objective is to reduce the {model.loss.full_name}."


def link_sentence(model: Model) -> str:
    """Say what the automatic objective chose, and why. Any other needs nothing."""
    if not (tried := model.trials and model.trials.link):
        return ""
    adds = model.loss.link.is_additive
    said = f"Chosen automatically: the features' effects {'add up' if adds else 'multiply'}"
    if tried.adding is None or tried.multiplying is None:
        needs = (
            "Multiplying is tried only if the target is never negative, and with validation rows"
        )
        return f"{said}. {needs}." if adds else f"{said}, as there is an exposure."
    if adds:
        return f"{said}, as multiplying them did not predict clearly better."
    gain = 1 - tried.multiplying / tried.adding
    return f"{said}. In a trial, that gave {gain:.0%} less error (RMSE) than adding them up."


def time_column(model: Model) -> str | None:
    """Name the column by which the model's rows were split in time, if they were."""
    return model.recipe.time if model.recipe else None


def weights_remark(model: Model) -> str:
    """Return a remark on any weights, to follow a sentence on the model's figures."""
    weight = model.schema.weight
    title = weight and model.title(weight.name)
    return f" Figures are weighted by {title}, but counts of rows are not." if weight else ""


def moment_text(when: str) -> str:
    return f"{when[:16].replace('T', ' ')} UTC"


def subject_name(model: Model) -> str:
    """Name what the model predicts."""
    return target_title(model) or "a class" if model.is_multiclass else predicted_thing(model)


def score_name(model: Model, klass: int = 0) -> str:
    """Name what the terms add up to."""
    return model.loss.link.score_of + scored_thing(model, klass)


def per_exposure(model: Model) -> str:
    """Say what a rate is per, to follow an amount. Any other model needs nothing."""
    exposure = model.schema.exposure
    if not model.is_rate:
        return ""
    unit = exposure and model.schema.unit(exposure.name)
    return (
        f" per unit of {model.title(exposure.name) if exposure else 'exposure'}"
        + f" ({unit})" * bool(unit)
    )


def moved_thing(model: Model, klass: int = 0) -> str:
    """Name what a term raises or lowers."""
    outcome = outcome_name(model, klass)
    return f"the chance of {outcome}" if model.predicts_chances else outcome


def prediction_text(model: Model, account: RowAccount) -> str:
    """Format the row's prediction, or its probability of the account's class."""
    if math.isnan(expected := account.expected):
        return "none"
    return number_text(expected) if not model.predicts_chances else percent(expected)


def value_text(value: Any, most: int = 6) -> str:
    """Format a setting's value. A term is a list of one or two names."""
    if isinstance(value, Mapping):
        value = [f"{key}: {entry}" for key, entry in value.items()]
    if isinstance(value, list | tuple):
        parts = [
            " & ".join(map(str, one)) if isinstance(one, list | tuple) else str(one)
            for one in value
        ]
        return (
            ", ".join(parts[:most]) + f" and {len(parts) - most} more" * (len(parts) > most)
            or "none"
        )
    return "none" if value is None else str(value)


def model_settings(model: Model) -> dict[str, Any]:
    """Gather the recipe, the reading choices and the parameters into one dict."""
    recipe, file = asdict(model.recipe) if model.recipe else {}, model.schema.training_file
    reading = asdict(file.options) if file else {}
    for name in ("features", *["threshold_test"] * (recipe.get("threshold") is None)):
        recipe.pop(name, None)
    rules = {
        f"{name}: {part}": value
        for name, rule in reading.pop("columns", {}).items()
        for part, value in rule.items()
    }
    cutoff = model.cutoff if model.is_binary else None
    return {**recipe, **reading, **rules, **model.settings, "cut-off": cutoff}


def formulas_of(model: Model) -> dict[str, str]:
    """Give the text of each formula, by the name of its feature."""
    given = model.settings.get("formulas")
    return dict(given) if isinstance(given, Mapping) else {}


def settings_text(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} {value_text(value)}" for name, value in settings.items())


def baseline_text(model: Model) -> str:
    values = [number_text(value) for value in model.intercept.tolist()]
    if not model.is_multiclass:
        return values[0]
    return all_of(
        [f"{one} for {name}" for one, name in zip(values, class_names(model), strict=True)]
    )
