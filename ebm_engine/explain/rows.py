"""Why one row got its prediction."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.explain.lines import contribution_lines
from ebm_engine.model import (
    BY_TERM,
    OUTCOME,
    SCORE,
    Model,
    Part,
    class_outcome,
    predicted_thing,
    shown_value,
)
from ebm_engine.scoring import (
    NO_REASON,
    Outputs,
    ReasonStyle,
    feature_text,
    is_group,
    partners,
    weighed,
)


@dataclass(frozen=True)
class RowAccount:
    """A RowAccount shares out one row's prediction for one class, in a `style`.

    `baseline + lines.contribution.sum()` is the `total`, unless the style keeps only the reasons
    toward one side. `lines` is indexed by position in `parts`, largest first. It has each part's
    `name`, and for readers its `title`, its `value` and any `note`. Its `rows` are the training
    rows in the same cell, if the part has one table. With no style, the parts are terms and the
    scale is the score's.

    An exposure that is zero or unusable has no logarithm to add, so the account is then of the
    rate, and `without_exposure` says what became of the prediction.
    """

    outputs: Outputs
    klass: int
    style: ReasonStyle | None
    parts: list[Part]
    baseline: float
    lines: pd.DataFrame

    @property
    def model(self) -> Model:
        return self.outputs.model

    @property
    def by(self) -> str:
        return self.style.by if self.style else BY_TERM

    @property
    def is_in_outcome_units(self) -> bool:
        """Say whether the contributions are amounts or probabilities, as a plain score can be."""
        is_asked = self.style is not None and self.style.scale == OUTCOME
        return is_asked or self.model.loss.link.is_additive

    @property
    def is_one_sided(self) -> bool:
        return self.style is not None and self.style.toward is not None

    @property
    def is_of_first_class(self) -> bool:
        return self.style is not None and self.style.is_of_first_class(self.model)

    @property
    def outcome(self) -> str:
        """Name what is accounted for, as in "Churn = Yes" or "price"."""
        if self.is_of_first_class:
            return class_outcome(self.model, 0)
        return predicted_thing(self.model, self.klass)

    @property
    def intercept(self) -> float:
        return float(self.model.intercept[self.klass])

    @property
    def offset(self) -> float | None:
        offset = self.outputs.offset
        return None if offset is None or self.without_exposure else float(offset[0, self.klass])

    @property
    def exposure_text(self) -> str | None:
        """Write the row's exposure with its unit, if it has one that counts."""
        if (exposure := self.model.schema.exposure) is None or self.offset is None:
            return None
        return shown_value(self.model, exposure.name, float(f"{np.exp(self.offset):.4g}"))

    @property
    def without_exposure(self) -> str | None:
        return _exposure_fault(self.outputs)

    @property
    def scores(self) -> Floats:
        """Return the row's score for every class."""
        return np.asarray(_explicable(self.outputs).scores[0])

    @property
    def score(self) -> float:
        return float(self.scores[self.klass]) * (-1 if self.is_of_first_class else 1)

    @property
    def expected(self) -> float:
        """Return the row's prediction, or its probability of the class."""
        if self.is_of_first_class:
            return float(self.outputs.probabilities[0, 0])
        return float(self.outputs.expected[0, self.klass])

    @property
    def total(self) -> float:
        """Return what the baseline and every part add up to."""
        if not self.is_in_outcome_units:
            return self.score
        if self.without_exposure:
            return float(_explicable(self.outputs).expected[0, self.klass])
        return self.expected

    @cached_property
    def factors(self) -> Floats | None:
        """Give what each of the `parts` multiplies the baseline by, if the effects multiply."""
        model = self.model
        if model.predicts_chances or model.loss.link.is_additive:
            return None
        logs = _explicable(self.outputs).break_down(self.by, SCORE, 0).effects[0]
        return np.asarray(np.exp(logs))

    def values_in(self, part: Part) -> dict[str, str]:
        """Give the row's value of each of the part's features, under its display name."""
        return _values_in(self.outputs, part)

    def leading_term(self, part: Part) -> int:
        """Choose the term that best shows a part: its strongest main effect here, if it has one."""
        terms, bins = self.model.terms, self.outputs.bins

        def rank(at: int) -> tuple[bool, float]:
            return terms[at].is_pair, -abs(terms[at].contributions(bins)[0, self.klass])

        return next(iter(part.shares)) if len(part.shares) == 1 else min(part.shares, key=rank)


def _exposure_fault(outputs: Outputs) -> str | None:
    model, total = outputs.model, outputs.scores[0, 0]
    if model.schema.exposure is None or np.isfinite(total):
        return None
    fault = "missing or negative" if np.isnan(total) else "zero"
    return f"{model.title(model.schema.exposure.name)} is {fault}"


def as_rate(outputs: Outputs) -> Outputs:
    return replace(outputs, scores=outputs.term_scores, offset=None)


def _explicable(outputs: Outputs) -> Outputs:
    return as_rate(outputs) if _exposure_fault(outputs) else outputs


def _values_in(outputs: Outputs, part: Part) -> dict[str, str]:
    model = outputs.model
    return {
        model.title(model.features[at].name): feature_text(
            model, model.features[at], outputs.column(at).iloc[0]
        )
        for at in part.features
        if at in outputs.bins
    }


def _value_text(outputs: Outputs, part: Part, style: ReasonStyle | None) -> str:
    """Leave out a group's values, which are too many for a label."""
    if is_group(outputs.model, part):
        return ""
    said = ", ".join(_values_in(outputs, part).values())
    if (other := int(partners(outputs, part, np.array([0]), style)[0])) != NO_REASON:
        [(title, value)] = _values_in(outputs, replace(part, features=(other,))).items()
        said += f" with {title} = {value}"
    return said


def _rows_alike(outputs: Outputs, part: Part) -> int | None:
    terms = (outputs.model.terms[at] for at in part.shares)
    if (term := next((one for one in terms if one.features == part.features), None)) is None:
        return None
    return int(np.append(term.counts, 0).take(term.cells(outputs.bins)[0], mode="clip"))


def account_for_row(
    outputs: Outputs, klass: int | None = None, style: ReasonStyle | None = None
) -> RowAccount:
    """Explain the outputs of one row.

    The class is the one that the reasons are toward, or else `klass`, or else the predicted one.
    """
    asked = style or ReasonStyle()
    if asked.toward is not None:
        klass = asked.class_on_axis(outputs.model)
    klass = int(outputs.scores[0].argmax()) if klass is None else klass
    found, strengths = weighed(_explicable(outputs), asked, klass)
    lines = contribution_lines(outputs, asked.by, found.effects, {})
    if asked.toward is not None:
        lines = lines[strengths[0, lines.index] > 0]
    parts = [found.parts[at] for at in lines.index]
    lines = lines.rename(columns={asked.by: "name"}).assign(
        title=[part.title for part in parts],
        value=[_value_text(outputs, part, style) for part in parts],
        rows=pd.array([_rows_alike(outputs, part) for part in parts], "Int64"),
    )
    return RowAccount(outputs, klass, style, found.parts, float(found.baseline[0]), lines)
