"""Findings about the loss: a few rows that dominate it, and a model that hardly lowers it."""

from collections.abc import Iterator

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.data import Rows
from ebm_engine.model import NO_SIGNAL, OUTLIER, Finding, Model
from ebm_engine.text import all_of, number_text
from ebm_engine.training import (
    LEAST_EVIDENCE,
    MOST_EXTREMES,
    extreme_targets,
    heaviest_rows,
    learned_nothing,
    roundest,
)

_MOST_NAMED, _MOST_ISOLATED, _ROWS_FOR_EACH = 10, 100, 100
_DOMINANT_SHARE = 0.5


def outlier_findings(model: Model, rows: Rows, scores: Floats) -> Iterator[Finding]:
    """Yield findings on extreme weights, exposures and targets. The index gives rows' positions."""
    losses, schema = rows.weights_or_ones * rows.losses(model, scores), model.schema
    heavy = heaviest_rows(rows, model.loss)[0]
    sizes = {schema.weight.name if schema.weight else "sample_weight": rows.weights}
    if rows.offset is not None and len(heavy):
        name = schema.exposure.name if schema.exposure else "exp(init_score)"
        sizes[name] = np.exp(rows.offset[:, 0])
    given = {name: values for name, values in sizes.items() if values is not None}
    if len(heavy):
        name = max(given, key=lambda one: given[one][heavy].max() / np.median(given[one]))
        yield _outlier(rows, heavy, name, given[name], losses, "Check that column.")
    others = np.setdiff1d(np.arange(len(rows)), heavy, assume_unique=True)
    if rows.classes is None and model.loss.fits_mean:
        light = rows.take(others) if len(heavy) else rows
        limit = min(max(len(light) // _ROWS_FOR_EACH, MOST_EXTREMES), _MOST_ISOLATED)
        isolated = extreme_targets(light, model, scores[others], limit).isolated
        found = isolated if len(isolated) else _dominating(model, light, losses[others])
        if len(found):
            advice = _advice(light, found, bool(len(isolated)))
            yield _outlier(rows, others[found], rows.name or "y", rows.values, losses, advice)


def _dominating(model: Model, rows: Rows, losses: Floats) -> Ints:
    """Find the few rows that make up half of the loss, unless the model leaves hardly any."""
    most = min(MOST_EXTREMES, (len(rows) + _ROWS_FOR_EACH // 2) // _ROWS_FOR_EACH)
    top = np.argpartition(-losses, most)[:most] if most else np.empty(0, np.intp)
    top = top[np.argsort(-losses[top], kind="stable")]
    enough = np.flatnonzero(losses[top].cumsum() > _DOMINANT_SHARE * losses.sum())
    if not len(enough) or losses.sum() < _DOMINANT_SHARE * _constant_losses(model, rows).sum():
        return top[:0]
    return top[: enough[0] + 1]


def _constant_losses(model: Model, rows: Rows) -> Floats:
    return rows.weights_or_ones * rows.losses(model, rows.constant_scores(model.loss))


def _advice(rows: Rows, found: Ints, is_isolated: bool) -> str:
    if is_isolated and len(found) > MOST_EXTREMES:
        return "So many may be real, so training keeps them. Leave them out if they are mistakes."
    if is_isolated:
        return "No other row comes near, so check for a mistake."
    amounts = rows.values * rows.weights_or_ones
    if amounts.min() < 0:
        return "They may be real, as the other rows' errors also reach far."
    share = amounts[found].sum() / amounts.sum()
    return f"They may be the real tail, which holds {share:.0%} of the total: keep them if so."


def _outlier(
    rows: Rows, found: Ints, name: str, values: Floats, losses: Floats, advice: str
) -> Finding:
    found = np.sort(found)
    positions, own, rest = rows.features.index[found], values[found], np.delete(values, found)
    many, share = len(found) > 1, losses[found].sum() / losses.sum()
    said = (
        f"{'Rows' if many else 'Row'} {_joined([str(at + 1) for at in positions])} "
        f"{'make' if many else 'makes'} up {'over 99%' if share > 0.99 else f'{share:.0%}'} of the "
        f"loss, which adds up the model's errors. There, {name} is "
        f"{_joined([number_text(value, 7) for value in own])}, while elsewhere it runs from "
        f"{number_text(rest.min())} to {number_text(rest.max())}. {advice}"
    )
    furthest = float(own[np.abs(own - np.median(rest)).argmax()])
    conditions = _conditions(name, own, rest)
    return Finding(OUTLIER, name, furthest, said, (), tuple(map(int, positions)), conditions)


def _joined(texts: list[str]) -> str:
    """Join numbers, which may hold commas of their own."""
    if len(texts) > _MOST_NAMED:
        texts = [*texts[:_MOST_NAMED], f"{len(texts) - _MOST_NAMED} more"]
    between = "; " if any("," in text for text in texts) else ", "
    return all_of(texts, between)


def _conditions(name: str, own: Floats, rest: Floats) -> tuple[str, ...]:
    """Write conditions that these values meet and no other does, if there are any."""
    low, high = float(rest.min()), float(rest.max())
    inside = np.unique(own[(own >= low) & (own <= high)])
    if np.isin(inside, rest).any():
        return ()
    tests = [("=", float(value)) for value in inside]
    if (above := own[own > high]).size:
        tests.append((">=", roundest(high, float(above.min()))))
    if (below := own[own < low]).size:
        tests.append(("<", roundest(float(below.max()), low)))
    return tuple(f"{name} {test} {bound!r}".removesuffix(".0") for test, bound in tests)


def no_signal_findings(model: Model, rows: Rows, scores: Floats) -> Iterator[Finding]:
    """Yield a finding if the model beats a constant by no more than luck, on its own rows."""
    weights = rows.weights_or_ones / rows.weights_or_ones.mean()
    residual, curvature = model.loss.weighted_derivatives(rows.target, scores, weights)
    noise = max(np.square(residual).sum() / max(curvature.sum(), 1e-300), 1e-300)
    fall = _constant_losses(model, rows).sum() / rows.weights_or_ones.mean()
    fall -= weights @ rows.losses(model, scores)
    if model.loss.log_likelihood_gain(fall, max(noise, model.loss.classifies)) < LEAST_EVIDENCE:
        yield Finding(NO_SIGNAL, rows.name or "y", None, learned_nothing(rows))
