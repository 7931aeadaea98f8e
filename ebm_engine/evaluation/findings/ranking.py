"""Gathering all of a model's findings, and ranking them."""

import numpy as np

from ebm_engine.arrays import Flags
from ebm_engine.data import Rows
from ebm_engine.evaluation.findings.cancelling import cancelling_findings
from ebm_engine.evaluation.findings.columns import column_findings
from ebm_engine.evaluation.findings.giveaways import too_good_findings
from ebm_engine.evaluation.findings.hazards import hazard_findings
from ebm_engine.evaluation.findings.losses import no_signal_findings, outlier_findings
from ebm_engine.evaluation.findings.shapes import shape_findings
from ebm_engine.evaluation.findings.values import value_findings
from ebm_engine.model import (
    CANCELLING,
    FINDING_KINDS,
    IDENTIFIER,
    LEAK,
    NO_SIGNAL,
    REDUNDANT,
    SUSPICIOUS_VALUE,
    TOO_GOOD,
    Finding,
    Model,
    without_captions,
)
from ebm_engine.scoring import score_rows


def find_all(model: Model, rows: Rows, is_training: Flags | None = None) -> list[Finding]:
    """List the findings, with the most serious kinds first.

    Within a kind, the target comes first, and then the strongest features. Outliers are sought in
    all the rows, since they spoil test metrics too, and the rest in the training rows alone.
    """
    model = without_captions(model)  # `finding_text` adds them, as they are when it is read
    training = rows if is_training is None else rows.take(is_training)
    target, found = rows.name or "y", list(value_findings(model, training))
    codes = [one.value for one in found if (one.feature, one.kind) == (target, SUSPICIOUS_VALUE)]
    found += [*column_findings(model, training, np.array(codes)), *shape_findings(model)]
    if rows.offset is not None or not (model.schema.needs_init_score or model.schema.exposure):
        found += _loss_findings(model, rows, is_training, np.array(codes))
    if not any(one.kind == NO_SIGNAL for one in found):  # or the effects are only noise
        found += cancelling_findings(model, training)
        found += hazard_findings(model, training) if model.is_survival else ()
    # Twins that cancel look stronger than they are, not weaker, so only that finding stands.
    opposed = [{one.feature, *one.others} for one in found if one.kind == CANCELLING]
    found = [
        one for one in found if one.kind != REDUNDANT or {one.feature, *one.others} not in opposed
    ]
    doomed = {finding.feature for finding in found if finding.kind in (LEAK, IDENTIFIER)}
    importance = dict(zip(model.term_names, model.importances(), strict=True))
    importance[target] = float("inf")
    return sorted(
        (
            one
            for one in found
            if doomed.isdisjoint([one.feature, *one.others * (one.kind == CANCELLING)])
            or one.kind in (LEAK, TOO_GOOD, IDENTIFIER, SUSPICIOUS_VALUE)
        ),
        key=lambda one: (FINDING_KINDS.index(one.kind), -importance.get(one.feature, 0)),
    )


def _loss_findings(
    model: Model, rows: Rows, is_training: Flags | None, codes: np.ndarray
) -> list[Finding]:
    scores = score_rows(model, rows).scores
    with np.errstate(over="ignore", invalid="ignore"):  # the square of a wild value is infinite
        # A code in the target has its own finding, and its own remedy.
        found = [one for one in outlier_findings(model, rows, scores) if one.value not in codes]
        usual = ~rows.features.index.isin([row for one in found for row in one.rows])
        usual &= True if is_training is None else is_training
        rest = rows.take(usual)
        found += no_signal_findings(model, rest, scores[usual])
        return [*found, *too_good_findings(model, rest.take(~np.isin(rest.values, codes)))]
