"""Gathering all of a model's findings, and ranking them."""

import numpy as np

from ebm_engine.data import Rows
from ebm_engine.evaluation.findings.columns import column_findings
from ebm_engine.evaluation.findings.shapes import shape_findings
from ebm_engine.evaluation.findings.values import value_findings
from ebm_engine.model import FINDING_KINDS, IDENTIFIER, LEAK, SUSPICIOUS_VALUE, Finding, Model


def find_all(model: Model, rows: Rows) -> list[Finding]:
    """List the findings, with the most serious kinds first.

    Within a kind, the target comes first, and then the strongest features.
    """
    target, found = rows.name or "y", list(value_findings(model, rows))
    # A code that the target shares with other columns would make them all look like leaks.
    codes = [one.value for one in found if (one.feature, one.kind) == (target, SUSPICIOUS_VALUE)]
    real = rows.take(~np.isin(rows.values, np.array(codes))) if codes else rows
    found += [*column_findings(model, real), *shape_findings(model)]
    doomed = {finding.feature for finding in found if finding.kind in (LEAK, IDENTIFIER)}
    importance = dict(zip(model.term_names, model.importances(), strict=True))
    importance[target] = float("inf")
    return sorted(
        (
            one
            for one in found
            if one.feature not in doomed or one.kind in (LEAK, IDENTIFIER, SUSPICIOUS_VALUE)
        ),
        key=lambda one: (FINDING_KINDS.index(one.kind), -importance.get(one.feature, 0)),
    )
