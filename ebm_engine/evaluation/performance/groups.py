"""How a model does on groups of rows: its worst slices, and fairness."""

from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags, Floats
from ebm_engine.data import Rows
from ebm_engine.errors import ParameterError
from ebm_engine.evaluation.metrics import Estimate
from ebm_engine.evaluation.performance.experience import experience_of
from ebm_engine.evaluation.performance.intervals import (
    estimate_columns,
    mean_estimate,
    share_estimate,
)
from ebm_engine.evaluation.performance.segments import Segments, segments
from ebm_engine.scoring import Outputs

_LEAST_SLICE_ROWS = 20


def slice_table(rows: Rows, outputs: Outputs, most: int) -> pd.DataFrame:
    """Tabulate each feature's worst slice, ranked by the low end of its loss's interval."""
    model = outputs.model
    if model.is_survival:
        raise ParameterError("Cox's loss sets rows against each other, so no slice has its own.")
    losses, weights, lines = rows.losses(model, outputs.scores), rows.weights_or_ones, []
    overall = mean_estimate(losses, weights).value

    def reported(loss: float) -> float:
        return model.loss.reported(max(loss, 0))

    for position in model.used_features:
        groups, found = segments(outputs.column(position)), []
        for code, label in enumerate(groups.labels):
            inside = groups.codes == code
            if _LEAST_SLICE_ROWS <= (size := int(inside.sum())) < len(rows):
                found.append((mean_estimate(losses[inside], weights[inside]), label, size))
        if found and (worst := max(found, key=lambda one: one[0].lower))[0].lower > overall:
            loss = Estimate(*map(reported, vars(worst[0]).values()))
            line = [model.features[position].name, *worst[1:], *vars(loss).values()]
            lines.append([*line, loss.value / reported(overall)])
    names = ["feature", "slice", "rows", "loss", "loss_lower", "loss_upper", "times_overall"]
    table = pd.DataFrame(lines, columns=names).sort_values("loss_lower", ascending=False)
    return table.head(most).reset_index(drop=True)


def class_figures(
    actual: Flags, picked: Flags, probability: Floats, weights: Floats
) -> dict[str, Any]:
    """Measure one class against the rest. `note` says why a figure is undefined."""
    figures = {
        "actual_rate": share_estimate(actual, weights),
        "selection_rate": share_estimate(picked, weights),
        "false_negative_rate": share_estimate(~picked[actual], weights[actual]),
        "false_positive_rate": share_estimate(picked[~actual], weights[~actual]),
        "precision": share_estimate(actual[picked], weights[picked]),
        "calibration_error": mean_estimate(probability - actual, weights),
    }
    reasons = {
        "false_negative_rate": "No row has the class, so none can be missed.",
        "false_positive_rate": "Every row has the class, so none can be picked wrongly.",
        "precision": "No row is predicted to have the class, so there is no precision.",
    }
    note = " ".join(why for name, why in reasons.items() if np.isnan(figures[name].value))
    return {**estimate_columns(figures), "note": note}


def _number_figures(actual: Floats, predicted: Floats, weights: Floats) -> dict[str, Any]:
    errors = predicted - actual
    columns = {
        "actual": actual,
        "predicted": predicted,
        "error": errors,
        "absolute_error": np.abs(errors),
    }
    figures = {f"mean_{name}": mean_estimate(values, weights) for name, values in columns.items()}
    return {
        **estimate_columns(figures),
        "note": "One row gives no interval." * (len(actual) == 1),
    }


def group_table(rows: Rows, outputs: Outputs, groups: Segments, klass: int) -> pd.DataFrame:
    """Tabulate each group's figures. `klass` is a position in the model's classes."""
    columns: tuple[Any, ...] = rows.values, outputs.values, rows.weights_or_ones
    figures: Any = _number_figures
    if outputs.model.is_survival:  # events by the horizon, while each row was followed
        seen = experience_of(rows, outputs, 0)
        columns = seen.actual, seen.expected, seen.weights
    elif rows.classes is not None:
        picked, probability = (
            outputs.class_positions == klass,
            outputs.probabilities[:, klass],
        )
        columns, figures = (
            (rows.codes == klass, picked, probability, rows.weights_or_ones),
            class_figures,
        )
    members = {label: groups.rows(label) for label in groups.labels}
    return pd.DataFrame(
        {"group": label, "rows": int(inside.sum()), **figures(*(one[inside] for one in columns))}
        for label, inside in members.items()
    )


def gap_table(
    rows: Rows, outputs: Outputs, first: Flags, second: Flags, klass: int
) -> pd.DataFrame:
    """Tabulate each term's mean in two groups.

    The gaps sum to the gap in the class's mean score.
    """
    model, bins = outputs.model, outputs.bins
    shares = np.array(
        [
            rows.weights_or_ones * side / (rows.weights_or_ones * side).sum()
            for side in (first, second)
        ]
    )
    names, means = (
        list(model.term_names),
        [shares @ t.contributions(bins)[:, klass] for t in model.terms],
    )
    if rows.offset is not None:
        names.append(model.schema.exposure.name if model.schema.exposure else "init_score")
        means.append(shares @ rows.offset[:, klass])
    table = pd.DataFrame(np.reshape(means, (-1, 2)), columns=["first", "second"])
    table.insert(0, "term", names)
    table["gap"] = table["first"] - table["second"]
    return table.sort_values("gap", key=np.abs, ascending=False, kind="stable").reset_index(
        drop=True
    )
