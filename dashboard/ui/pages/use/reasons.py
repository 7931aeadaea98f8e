"""Which reasons a scored file has, and the choices for scoring it with others."""

from typing import Any

from dash import State, html

from dashboard.storage.records import ScoreRun
from dashboard.ui.components import reasons
from dashboard.ui.components.controls import field, menu, toolbar
from ebm_engine.export import USUAL_REASONS, has_scorecard
from ebm_engine.model import (
    BY_TERM,
    OUTCOME,
    Model,
    PointScale,
    class_names,
    class_outcome,
    outcome_name,
)
from ebm_engine.scoring import ReasonStyle, reason_style
from ebm_engine.text import count, number_text

_COUNTS = (0, 1, 2, 3, 5, 10)
_NO_POINTS = -1


def _subject(model: Model, style: ReasonStyle) -> str:
    if model.classes is None:
        return f"predicted {outcome_name(model)}"
    if style.toward is not None:
        return f"the chance of {class_outcome(model, class_names(model).index(style.toward))}"
    return f"the chance of {'its predicted class' if model.is_multiclass else outcome_name(model)}"


def sentence(model: Model, run: ScoreRun) -> str:
    if not run.reasons:
        return "The download has no reasons."
    style, verb = run.style or ReasonStyle(), "move"
    if style.toward is not None:
        verb = "lower" if style.is_downward(model) else "raise"
    parts = "terms" if style.by == BY_TERM else f"{style.by}s"
    said = (
        f"The download gives each row up to {count(run.reasons, 'reason')}: the {parts} that most "
        f"{verb} {_subject(model, style)}."
    )
    if style.scale != OUTCOME and not model.loss.link.is_additive:
        return f"{said} Their effects are on the model's own scale ({model.loss.link.unit})."
    return said + " An effect of 0.05 is 5 percentage points." * (model.predicts_chances)


def points_sentence(run: ScoreRun, scale: PointScale) -> str:
    points, odds, pdo = map(number_text, (scale.base_points, scale.base_odds, scale.pdo))
    most = run.adverse_reasons or 0
    return (
        f"Each row has its scorecard points ({points} at odds of {odds} to 1, and {pdo} to double "
        "them)" + f", and up to {count(most, 'adverse reason')}" * bool(most) + "."
    )


def usual_adverse_reasons(model: Model, last: ScoreRun | None) -> int | None:
    """Give points if the last file got them or, to the first, if the user has set a scale."""
    if last:
        return last.adverse_reasons
    return USUAL_REASONS if model.point_scale and has_scorecard(model) else None


def _points_field(model: Model, run: ScoreRun) -> html.Div:
    own = _NO_POINTS if run.adverse_reasons is None else run.adverse_reasons
    counts = sorted({1, 2, 3, USUAL_REASONS, 5, 10, max(own, 1)})
    choices = {_NO_POINTS: "No points", 0: "Points only"}
    choices |= {most: count(most, "adverse reason") for most in counts}
    return field("Scorecard", menu("score-points", choices, own), hidden=not has_scorecard(model))


def choices(model: Model, run: ScoreRun) -> html.Details:
    style = run.style or ReasonStyle()
    sides, scales = reasons.sides(model), reasons.scales(model)
    if model.classes is not None:
        scales[OUTCOME] = "Probability"
    side = next(one for one in sides if reasons.toward(model, one) == style.toward)
    divisions = reasons.divisions(model)
    by = style.by if style.by in divisions else next(iter(divisions))
    fields = toolbar(
        field("How many", menu("score-reasons", {n: str(n) for n in _COUNTS}, run.reasons)),
        field("Reasons", menu("score-toward", sides, side)),
        field("By", menu("score-by", divisions, by)),
        field("In", menu("score-scale", scales, style.scale), hidden=model.loss.link.is_additive),
        _points_field(model, run),
        html.Button("Score with these", id="score-with-reasons", className="primary"),
    )
    hint = html.Span("Such as only those for a refusal", className="muted")
    parts = [html.Summary(["Other reasons", hint]), fields, html.Small(reasons.ABOUT_TERMS)]
    return html.Details(parts, id="score-reason-options")


def states() -> dict[str, State]:
    names = ("reasons", "toward", "by", "scale", "points")
    return {name: State(f"score-{name}", "value") for name in names}


def chosen_adverse_reasons(chosen: dict[str, Any]) -> int | None:
    return None if chosen["points"] == _NO_POINTS else chosen["points"]


def chosen_style(model: Model, chosen: dict[str, Any]) -> ReasonStyle | None:
    toward = reasons.toward(model, chosen["toward"])
    return reason_style(model, chosen["by"], chosen["scale"], toward)
