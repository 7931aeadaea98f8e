"""The test rows behind a cell, a point or a slice of the Performance page.

A selection travels in the URL as JSON, with the keys of one of these forms:
actual, predicted and cutoff; class, from and to; column and group; columns and groups.
"""

import json
from dataclasses import replace

import numpy as np

from dashboard.charts.expectation_words import group_words
from dashboard.services.judging import chart_groups
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import WorkspaceError
from ebm_engine.arrays import Flags
from ebm_engine.evaluation import segments
from ebm_engine.model import class_titles
from ebm_engine.scoring import score_rows
from ebm_engine.studies import TEST


def selected_rows(scored: ScoredRows, selection: str) -> tuple[Flags, str]:
    """Flag the selected rows among all the rows, and describe them."""
    is_test = scored.having(TEST)
    try:
        inside, words = _among_test_rows(scored, json.loads(selection))
    except (ValueError, LookupError, TypeError):
        raise WorkspaceError("This address selects no rows of this model.") from None
    is_test[np.flatnonzero(is_test)[~inside]] = False
    return is_test, f"Test rows {words}."


def _among_test_rows(scored: ScoredRows, wanted: dict[str, object]) -> tuple[Flags, str]:
    model, names = scored.model, class_titles(scored.model)
    match wanted:
        case {"column": str(column), "group": str(group)}:
            groups = segments(scored.data[column][scored.having(TEST)])
            return groups.rows(group), f"where {group_words(model, [column], [group])}"
        case {"columns": list(columns), "groups": list(labels)} if 1 <= len(columns) <= 2:
            found = chart_groups([scored.data[str(name)][scored.having(TEST)] for name in columns])
            inside = [one.rows(label) for one, label in zip(found, labels, strict=True)]
            return np.logical_and.reduce(inside), f"where {group_words(model, columns, labels)}"
        case {"class": int(klass), "from": float(low) | int(low), "to": float(high) | int(high)}:
            chance = score_rows(model, scored.known(TEST)).probabilities[:, klass]
            words = f"whose probability of {names[klass]} is from {low:.2%} to {high:.2%}"
            return (chance >= low) & (chance <= high), words
        case {"actual": int(actual), "predicted": int(predicted), "cutoff": float(cut) | int(cut)}:
            rows = scored.known(TEST)
            called = score_rows(replace(model, cutoff=cut), rows).class_positions
            words = f"that are {names[actual]} and are predicted {names[predicted]}"
            at_cutoff = f" at a cut-off of {cut:g}" * (cut != model.cutoff)
            return (rows.codes == actual) & (called == predicted), words + at_cutoff
    raise LookupError
