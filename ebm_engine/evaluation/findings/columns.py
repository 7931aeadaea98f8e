"""Findings about whole columns: leaks, identifiers, and columns that say the same thing."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import entr

from ebm_engine.arrays import Floats, Ints
from ebm_engine.data import Rows, why_numbers_identify, why_text_identifies
from ebm_engine.evaluation.findings.association import ranks_of
from ebm_engine.evaluation.findings.words import what_is_explained
from ebm_engine.model import (
    IDENTIFIER,
    LEAK,
    MISSING,
    REDUNDANT,
    THIN_ROWS,
    UNSEEN,
    Bins,
    Finding,
    Model,
    Schema,
    times_and_events,
)
from ebm_engine.text import listing

ROWS_FOR_COLUMN_CHECKS = 50
_MOST_ROWS, _MOST_CELLS = 20_000, 2_000_000
# Good predictors come in company. A leak explains nearly all, or much and far more than the rest.
_LEAK_ALONE, _LEAK_AHEAD, _LEAD = 0.9, 0.7, 2.0
_SAME_ORDER, _SAME_INFORMATION, _SAME_TIMES = 0.98, 0.95, 0.2


def column_findings(model: Model, rows: Rows, target_codes: Floats) -> Iterator[Finding]:
    yield from _identifiers(model, rows)
    if len(rows) >= ROWS_FOR_COLUMN_CHECKS and model.terms:
        sample = rows.sample(min(_MOST_ROWS, max(2000, _MOST_CELLS // len(model.features))))
        bins = {
            position: np.where(found == UNSEEN, model.features[position].n_bins, found)
            for position, found in model.bins(sample.features).items()
        }
        # A code that the target shares with other columns would make them all look like leaks.
        real, leaks = ~np.isin(sample.values, target_codes), list(_leaks(model, sample, bins))
        if leaks and not real.all():
            real_bins = {position: found[real] for position, found in bins.items()}
            confirmed = {one.feature for one in _leaks(model, sample.take(real), real_bins)}
            leaks = [one for one in leaks if one.feature in confirmed]
        yield from leaks
        yield from _other_times(model, sample, {one.feature for one in leaks})
        yield from _redundant(model, bins)


def _other_times(model: Model, rows: Rows, known: set[str]) -> Iterator[Finding]:
    """Find a feature that is another time to an event, and so often ends with the follow-up."""
    times = times_and_events(rows.values)[0]
    for position in model.used_features if model.is_survival else ():
        if (feature := model.features[position]).has_levels or feature.name in known:
            continue
        values = feature.numbers(rows.features.iloc[:, position])
        same, by_chance = (
            np.mean(values == times),
            np.mean(np.roll(values, len(rows) // 2) == times),
        )
        if same > _SAME_TIMES + 2 * by_chance:
            said = (
                f"{feature.name} equals the time {rows.name} in {same:.0%} of the rows. It was "
                "probably recorded during the follow-up, and is not known at its start."
            )
            yield Finding(LEAK, feature.name, None, said)


def _identifiers(model: Model, rows: Rows) -> Iterator[Finding]:
    for position in model.used_features:
        feature, why = model.features[position], None
        column = rows.features.iloc[:, position]
        if feature.kind == "nominal":
            distinct = len(feature.levels)
            term = model.main_term(position)
            present = int(column.count() if term is None else term.counts[1:].sum())
            # A combination's name says nothing, as it only repeats its columns'.
            name = "" if feature.name in model.schema.combinations else feature.name
            why = why_text_identifies(name, distinct, present)
        elif feature.kind == "continuous" and (feature.lowest == np.floor(feature.lowest)).all():
            values = feature.numbers(column)
            values = values[np.isfinite(values)]
            distinct, present = len(unique := np.unique(values)), len(values)
            why = why_numbers_identify(feature.name, values, unique)
        if why:
            sizes = f"as {why} ({distinct:,} different values in {present:,} rows)"
            said = (
                f"{feature.name} seems to name rows, {sizes}. What the model learns from it will "
                "not hold for new rows."
            )
            if present >= 2 * distinct:
                said = (
                    f"{feature.name} seems to name people or things, {sizes}. It helps only for "
                    "those seen in training. Keep it if new rows will be about the same ones."
                )
            yield Finding(IDENTIFIER, feature.name, None, said)


def _explained(cells: Ints, rows: Rows) -> float:
    """Return the share of the loss that knowing a row's cell removes.

    Each row is judged by the others in its cell.
    """
    sizes = np.bincount(cells)[cells] - 1.0
    if (
        rows.schema.target.event
    ):  # a leak gives away the event, as a cause of death does, or its time
        times, events = times_and_events(rows.values)
        parts = (
            replace(rows, schema=Schema(), values=one) for one in (times, events.astype(float))
        )
        return max(_explained(cells, part) for part in parts)
    if rows.classes is None:
        centred = rows.values - rows.values.mean()
        centred /= np.abs(centred).max() or 1
        guesses = (np.bincount(cells, centred)[cells] - centred) / np.maximum(sizes, 1)
        return float(
            1 - np.square(centred - guesses).sum() / (np.square(centred).sum() or 1)
        ) * bool(centred.any())
    shares = (np.bincount(rows.codes) / len(rows))[rows.codes]
    joint = cells * len(rows.classes) + rows.codes
    guesses = (np.bincount(joint)[joint] - 1 + shares) / (sizes + 1)
    return float(1 - np.log(guesses).sum() / np.log(shares).sum()) if shares[0] < 1 else 0.0


def _leaks(model: Model, rows: Rows, bins: Bins) -> Iterator[Finding]:
    explained = {}
    for position, found in bins.items():
        if (feature := model.features[position]).kind != "nominal":
            width = -(-feature.n_bins // int(np.clip(np.sqrt(len(rows)), 8, 64)))
            explained[position] = _explained(-(-found // width), rows)
        else:
            explained[position] = 0.0
        explained[position] = max(explained[position], _explained(found, rows))
    # A combination is meant to explain far more than either of its columns.
    plain = [at for at in explained if model.features[at].name not in model.schema.combinations]
    for position, share in explained.items():
        rivals = (explained[at] for at in plain if at != position and position in plain)
        rival = max(rivals, default=1)
        if share < _LEAK_ALONE and (share < _LEAK_AHEAD or share < _LEAD * rival):
            continue
        name, by_gaps = (
            model.features[position].name,
            _explained(np.sign(bins[position] - MISSING), rows),
        )
        subject = f"Whether {name} is missing" if by_gaps > 0.9 * share else name
        said = (
            f"{subject} all but gives {rows.name or 'the target'} away: alone, it explains "
            f"{share:.0%} of the {what_is_explained(rows)}. Check that it is known before the "
            "outcome is."
        )
        yield Finding(LEAK, name, None, said)


def _entropy(cells: Ints) -> float:
    return float(entr(np.unique(cells, return_counts=True)[1] / len(cells)).sum())


def _agreements(model: Model, bins: Bins) -> Floats:
    """Return each two columns' rank correlation or shared information if it is high, or else 0."""
    columns, features = list(bins.values()), [model.features[position] for position in bins]
    sizes = [np.bincount(column) for column in columns]
    rows, agreement = len(columns[0]), np.zeros((len(columns),) * 2)
    varied = [
        at
        for at, own in enumerate(sizes)
        # A combination is meant to share its columns' information.
        if rows - own.max() >= THIN_ROWS and features[at].name not in model.schema.combinations
    ]
    ordered = [at for at in varied if features[at].kind != "nominal"]
    if len(ordered) > 1:
        ranks = np.array([ranks_of(columns[at]) for at in ordered])
        alike = np.abs(ranks @ ranks.T)
        agreement[np.ix_(ordered, ordered)] = np.where(alike >= _SAME_ORDER, alike, 0)
    coarse = [at for at in varied if np.count_nonzero(sizes[at]) <= rows / 10]
    entropies = {at: float(entr(sizes[at] / rows).sum()) for at in coarse}
    for first, second in combinations(coarse, 2) if len(ordered) < len(varied) else ():
        low, high = sorted((entropies[first], entropies[second]))
        if (
            "nominal" in (features[first].kind, features[second].kind)
            and low >= _SAME_INFORMATION * high
        ):
            joint = _entropy(columns[first].astype(np.int64) * len(sizes[second]) + columns[second])
            if (shared := (low + high - joint) / high) >= _SAME_INFORMATION:
                agreement[first, second] = agreement[second, first] = shared
    np.fill_diagonal(agreement, 0)
    return agreement


def _redundant(model: Model, bins: Bins) -> Iterator[Finding]:
    agreement = _agreements(model, bins)
    if not agreement.any():
        return
    names = [model.features[position].name for position in bins]
    importance = dict(zip(model.term_names, model.importances(), strict=True))
    clusters = connected_components(agreement)[1]
    for cluster in np.flatnonzero(np.bincount(clusters) > 1):
        members = np.flatnonzero(clusters == cluster)
        kept, *others = sorted((names[at] for at in members), key=lambda n: -importance.get(n, 0))
        least = agreement[members].max(axis=1).min()
        said = (
            f"{listing([kept, *others], 6)} carry the same information (they agree to "
            f"{least:.1%}), "
            "so they share the credit and each looks weaker than it is."
        )
        yield Finding(REDUNDANT, kept, None, said, tuple(others))
