"""How good scores are, and how far another sample of rows could move that."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.data import Rows
from ebm_engine.kernels import count_concordant
from ebm_engine.model import Metrics, every_loss, times_and_events
from ebm_engine.scoring import Predictions

METRIC_NAMES = {
    "accuracy": "Accuracy",
    "f1": "F1",
    "auc": "AUC",
    "log_loss": "Log loss",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "concordance": "Concordance",
} | {loss.metric.key: loss.metric.label for loss in every_loss()}
HIGHER_IS_BETTER = frozenset({"accuracy", "f1", "auc", "r2", "concordance"})
WHY_UNDEFINED = {
    "auc": "the rows hold only one class",
    "f1": "no row is positive, or is predicted to be",
    "concordance": "no row is known to have had the event before another",
    "r2": "the target is the same in every row",
}
_RESAMPLES, _RESAMPLED_ROWS = 300, 8_000


@dataclass(frozen=True)
class Estimate:
    """An Estimate is a figure with its 95% interval. NaN stands for undefined."""

    value: float
    lower: float
    upper: float


def measure(rows: Rows, predictions: Predictions) -> Metrics:
    """Compute the metrics, with None for any that is undefined.

    With more than two classes, F1 and AUC are means over the classes.
    """
    found = _metrics(rows, predictions, rows.weights_or_ones[None])
    return {name: float(one[0]) if np.isfinite(one[0]) else None for name, one in found.items()}


def differences(
    rows: Rows, contestants: Sequence[Predictions]
) -> list[tuple[dict[str, Estimate], dict[str, Estimate]]]:
    """Give each contestant's metrics, and their difference from those that the first one has too.

    One bootstrap serves them all, over whole groups if there are any. A large table is resampled
    in part, and the scatter is scaled to its size.
    """
    rng = np.random.default_rng(0)
    units = np.arange(len(rows)) if rows.groups is None else rows.groups
    units = np.unique(units, return_inverse=True)[1]
    is_drawn = rng.permutation(units.max() + 1) < max(
        200, (units.max() + 1) * _RESAMPLED_ROWS / len(rows)
    )
    part, own = rows.take(chosen := is_drawn[units]), is_drawn.cumsum()[units[chosen]] - 1
    draws = rng.poisson(size=(1 + _RESAMPLES, is_drawn.sum()))
    draws[0] = 1
    weights, scale = draws[:, own] * part.weights_or_ones, np.sqrt(is_drawn.mean())

    def estimate(value: float, drawn: Floats) -> Estimate:
        moves = drawn[np.isfinite(drawn)] - drawn[0]
        ends = np.quantile(moves, [0.025, 0.975]) if len(moves) > 1 else np.full(2, np.nan)
        return Estimate(float(value), *(value + scale * ends).tolist())

    whole = [_metrics(rows, one, rows.weights_or_ones[None]) for one in contestants]
    drawn = [_metrics(part, one.take(chosen), weights) for one in contestants]
    return [
        (
            {name: estimate(values[name][0], moved[name]) for name in values},
            {
                name: estimate(values[name][0] - whole[0][name][0], moved[name] - drawn[0][name])
                for name in values
                if name in whole[0]
            },
        )
        for values, moved in zip(whole, drawn, strict=True)
    ]


def _metrics(rows: Rows, predictions: Predictions, weights: Floats) -> dict[str, Floats]:
    """Compute each metric under each line of `weights`, which has shape (any, rows)."""
    model = predictions.model
    with np.errstate(all="ignore"):
        shares = weights / weights.sum(axis=1, keepdims=True)
        loss = shares @ rows.losses(model, predictions.scores)
        if model.classes is not None:
            return _class_metrics(rows.codes, predictions, shares) | {model.loss.metric.key: loss}
        if model.is_survival:
            ranking = concordance(rows.values, predictions.scores[:, 0], shares)
            return {"concordance": ranking, model.loss.metric.key: loss}
        errors, centred = rows.values - predictions.values, rows.values - rows.values[0]
        squared = shares @ errors**2
        variance = shares @ centred**2 - (shares @ centred) ** 2
        found = {
            "rmse": np.sqrt(squared),
            "mae": shares @ np.abs(errors),
            "r2": np.where(variance > 0, 1 - squared / variance, np.nan),
        }
        if model.loss.share_below not in (None, 0.5):  # it is meant to miss on one side
            found = {}
        found.setdefault(model.loss.metric.key, np.vectorize(model.loss.reported)(loss))
    return found


def _class_metrics(codes: Ints, predictions: Predictions, shares: Floats) -> dict[str, Floats]:
    predicted, probabilities = predictions.class_positions, predictions.probabilities
    rows, classes = probabilities.shape
    judged = range(classes) if classes > 2 else [1]

    def by_class(positions: Ints, amounts: Floats | Flags) -> Floats:
        marks = sparse.csr_array((amounts, (np.arange(rows), positions)), (rows, classes), float)
        return np.asarray(shares @ marks)

    hits, ones = by_class(codes, predicted == codes), np.ones(rows)
    f1 = 2 * hits / (by_class(codes, ones) + by_class(predicted, ones))
    areas = np.column_stack([roc_area(codes == k, probabilities[:, k], shares) for k in judged])
    return {"accuracy": hits.sum(axis=1), "f1": _mean(f1[:, judged]), "auc": _mean(areas)}


def _mean(by_class: Floats) -> Floats:
    return np.asarray(np.nansum(by_class, axis=1) / np.isfinite(by_class).sum(axis=1))


def roc_area(actual: Flags, probability: Floats, weights: Floats) -> Floats:
    """Return the area under the ROC curve for each line of `weights`. Ties count half."""
    order = np.argsort(probability)
    starts = np.flatnonzero(np.diff(probability[order], prepend=-1))
    ordered = weights[:, order]
    positive, negative = (
        np.add.reduceat(ordered * side[order], starts, axis=1) for side in (actual, ~actual)
    )
    beaten = (positive * (negative.cumsum(axis=1) - negative / 2)).sum(axis=1)
    with np.errstate(invalid="ignore"):
        return np.asarray(beaten / (positive.sum(axis=1) * negative.sum(axis=1)))


def concordance(signed: Floats, scores: Floats, weights: Floats) -> Floats:
    """Return Harrell's C for each line of `weights`. A censored row outlives tied events."""
    times, events = times_and_events(signed)
    steps = 2 * np.unique(times, return_inverse=True)[1] + ~events
    order, ranks = np.argsort(-steps), 1 + np.unique(scores, return_inverse=True)[1]
    counts, ordered = np.empty((2, len(weights))), np.ascontiguousarray(weights[:, order], float)
    count_concordant(steps[order], events[order], ranks[order], ordered, counts)
    with np.errstate(invalid="ignore"):
        return np.asarray(counts[0] / counts[1])
