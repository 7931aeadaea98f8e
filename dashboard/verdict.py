"""Whether a model is any good, in plain words. It rests on the test rows' figures alone."""

from bisect import bisect_right
from typing import NamedTuple

from dashboard.wording import per_exposure
from ebm_engine.model import (
    LEAK,
    TOO_GOOD,
    HoldoutMetrics,
    Model,
    amount_text,
    event_name,
    outcome_name,
    percent,
    size_text,
)
from ebm_engine.text import count

_GRADES = ("A weak model.", "A moderately good model.", "A good model.", "A very good model.")
_AUC_STEPS, _R2_STEPS = (0.7, 0.8, 0.9), (0.25, 0.5, 0.8)
_CONCORDANCE_STEPS = (0.65, 0.75, 0.85)  # an order of times is harder than one of two classes
_FOR_GROUPS = "It tells groups of rows apart, but cannot foretell a single row."
_FEW_TEST_ROWS = 100
_LEAST_AUC, _LEAST_R2 = 0.55, 0.02


class Verdict(NamedTuple):
    grade: str
    reasons: str


def verdict(model: Model) -> Verdict:
    measured = model.test_metrics
    if not (measured and measured.model):
        return Verdict("Not tested.", "No rows were held out. Score a file that has the outcome.")
    about = _about_classes if model.classes is not None else _about_errors
    said = [(_about_order if model.is_survival else about)(model, measured)]
    said.insert(0 if _is_for_groups(model, measured) else 1, _about_fifths(model, measured))
    if measured.test_rows < _FEW_TEST_ROWS:
        said.append(f"That rests on only {count(measured.test_rows, 'test row')}, so it is rough.")
    grade = _grade(model, measured)
    if leak := next((one for one in model.findings or () if one.kind in (LEAK, TOO_GOOD)), None):
        names = [model.title(name) for name in (leak.feature, *leak.others)]
        grade = "Too good to trust." if leak.kind == LEAK else "Perhaps too good to be true."
        said.insert(0, f"{' with '.join(names)} may give the outcome away; see the findings.")
    return Verdict(grade, " ".join(filter(None, said)))


def is_reassuring(found: Verdict) -> bool:
    """Say whether the grade is that of a useful model, with no doubt attached."""
    return found.grade in (*_GRADES[1:], _FOR_GROUPS)


def _explained(model: Model, measured: HoldoutMetrics) -> float | None:
    """Give R², less whatever the exposure explains without any model.

    For a model that predicts no mean, its own loss takes the place of RMSE.
    """
    if model.is_survival:
        return None
    if not model.loss.fits_mean:
        own, constant = (
            one.get(model.loss.metric.key) for one in (measured.model, measured.baseline)
        )
        return 1 - (own / constant) ** 2 if own is not None and constant else None
    r2, without = measured.model.get("r2"), max(measured.baseline.get("r2") or 0, 0)
    return None if r2 is None else (r2 - without) / max(1 - without, 1e-12)


def _is_for_groups(model: Model, measured: HoldoutMetrics) -> bool:
    """Rare events leave R² near zero however well their rates are known."""
    r2 = _explained(model, measured)
    return bool(r2 is not None and r2 < _R2_STEPS[0] and measured.fifths and measured.fifths.differ)


def _grade(model: Model, measured: HoldoutMetrics) -> str:
    figure, steps, least = (
        (_explained(model, measured), _R2_STEPS, _LEAST_R2)
        if model.classes is None
        else (measured.model.get("auc"), _AUC_STEPS, _LEAST_AUC)
    )
    if model.is_survival:
        figure, steps, least = measured.model["concordance"], _CONCORDANCE_STEPS, _LEAST_AUC
    if figure is None:
        return "Hard to judge, as the test rows all have one outcome."
    key = model.loss.metric.key
    own, without = measured.model.get(key), measured.baseline.get(key)
    beats_no_model = own is not None and (without is None or own < without)
    if beats_no_model and _is_for_groups(model, measured):
        return _FOR_GROUPS
    is_luck = measured.fifths is not None and not measured.fifths.differ and figure < steps[1]
    if figure < least or is_luck:
        return "Not shown to be better than no model."
    grade = _GRADES[bisect_right(steps, figure)]
    if not beats_no_model:
        what = "predictions" if model.classes is None else "probabilities"
        return f"{grade[:-1]} for ranking rows, but its {what} are further off than with no model."
    return grade


def _about_classes(model: Model, measured: HoldoutMetrics) -> str:
    right, without = measured.model["accuracy"] or 0, measured.baseline["accuracy"] or 0
    without = max(without, 1 - without) if model.is_binary else without
    return (
        f"It names the right class for {percent(right)} of the test rows, against "
        f"{percent(without)} for always naming the commonest."
    )


def _about_order(model: Model, measured: HoldoutMetrics) -> str:
    if (share := measured.model["concordance"]) is None:
        return ""
    return (
        f"Of two test rows, it gives the higher risk to the one whose {event_name(model)} came "
        f"first {percent(share)} of the time, against 50% for a coin."
    )


def _about_errors(model: Model, measured: HoldoutMetrics) -> str:
    if "mae" not in measured.model:
        losses = (one[model.loss.metric.key] or 0 for one in (measured.model, measured.baseline))
        loss, constant = (size_text(model, one) for one in losses)
        return (
            f"It predicts the {model.loss.estimates} of {outcome_name(model)}. On the test rows "
            f"its {model.loss.name} is {loss}, against {constant} with no model."
        )
    own, without = measured.model["mae"], measured.baseline["mae"]
    if own is None or without is None or _is_for_groups(model, measured):
        return ""
    return (
        f"On the test rows it misses {outcome_name(model)} by {size_text(model, own)} on average, "
        f"against {size_text(model, without)} with no model."
    )


def _about_fifths(model: Model, measured: HoldoutMetrics) -> str:
    fifths = measured.fifths
    if fifths is None or not (
        model.predicts_chances or model.is_rate or _is_for_groups(model, measured)
    ):
        return ""
    high, low = (amount_text(model, mean, 3) for mean in (fifths.highest, fifths.lowest))
    seen = (
        f"{high} had {outcome_name(model)}"
        if model.predicts_chances
        else f"{outcome_name(model)} averaged {high}{per_exposure(model)}"
    )
    return (
        f"In the fifth of the test rows that it rates highest, {seen}; in the lowest fifth, {low}."
    )
