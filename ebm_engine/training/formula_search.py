"""Formulas that a model would gain by: ratios, products, sums, differences and combinations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ebm_engine.arrays import Floats, Ints
from ebm_engine.kernels import find_bins
from ebm_engine.model import Feature, Loss, Model, TriedFormula, written_name
from ebm_engine.training.combination_search import find_combinations
from ebm_engine.training.fit import Fit
from ebm_engine.training.trials import Trial

_STRONGEST, _LEAST_BINS, _MOST_TRIED = 8, 6, 4
_BINS, _ROWS_FOR_CUTS = 16, 1000
# Spreads that differ by less than this factor suggest the same unit, and so a plain sum.
_SAME_UNIT = 3
_PROMISING = 3.0  # standard errors of a candidate's fit to the residuals
_LEAST_GAIN, _MOST_CODES = 0.005, 31
# A name with a plus sign would look like a group's.
_IN_WORDS = str.maketrans({"+": "plus", "-": "minus", "*": "times", "/": "per"})


@dataclass(frozen=True, eq=False)
class _Candidate:
    name: str
    text: str
    values: Floats
    pair: tuple[str, str]


def find_formulas(trial: Trial, loss: Loss, *, together: bool) -> tuple[TriedFormula, ...]:
    """Give the formulas that clearly lower the out-of-bag loss.

    Each is measured alone or, if they are to be used `together`, on top of those before it. Only
    then may one add up features of different units, which would mean nothing as a suggestion.
    """
    if len(usable := _usable_features(trial)) < 2:
        return ()
    found = [
        *_find_arithmetic(trial, loss, usable, together),
        *find_combinations(trial, loss, usable, together=together),
    ]
    return tuple(found if together else sorted(found, key=lambda one: -one.gain))


def _find_arithmetic(
    trial: Trial, loss: Loss, usable: Sequence[int], together: bool
) -> Iterator[TriedFormula]:
    added = dict[str, Floats]()
    plain = trial.fit(loss, with_pairs=False)  # pairs would hide part of what a formula does
    for one in _promising(list(_candidates(trial, plain.model, usable, together)), trial, plain):
        if gain := trial.gain(loss, added, {one.name: one.values}, _LEAST_GAIN):
            yield TriedFormula(one.name, one.text, gain, len(trial.rows))
            added |= {one.name: one.values} if together else {}
        if trial.stopped:
            return


def _usable_features(trial: Trial) -> list[int]:
    """List the file's own columns, but none whose shape the user has put a limit on."""
    names, plan = list(trial.rows.features.columns), trial.plan
    forms = zip(names, plan.directions, plan.smoothness, plan.bandings, strict=True)
    limited, schema = {name for name, *limits in forms if any(limits)}, trial.rows.schema
    limited |= {
        one for name in limited & {*schema.formulas} for one in schema.formulas[name].columns
    }
    return [at for at in plan.mains if names[at] not in {*limited, *schema.derived_by_name}]


def _is_amount(feature: Feature) -> bool:
    """A few whole numbers, such as weekdays or hours, are more likely codes."""
    if feature.kind != "continuous" or feature.n_bins <= _LEAST_BINS:
        return False
    return feature.n_bins > _MOST_CODES + 1 or bool(
        (feature.lowest % 1).any() or np.ptp(feature.lowest) > _MOST_CODES
    )


def _candidates(
    trial: Trial, model: Model, usable: Sequence[int], may_scale: bool
) -> Iterator[_Candidate]:
    table = trial.rows.features
    sizes = {
        term.features: size for term, size in zip(model.terms, model.importances(), strict=True)
    }
    numbers = [at for at in usable if _is_amount(model.features[at])]
    strongest = sorted(numbers, key=lambda at: -sizes[at,])[:_STRONGEST]
    values = {at: model.features[at].numbers(table.iloc[:, at]) for at in strongest}
    for first, second in combinations(strongest, 2):
        if (min(first, second), max(first, second)) in trial.plan.excluded_pairs:
            continue
        pair = model.features[first].name, model.features[second].name
        for form, result in _forms(values[first], values[second], may_scale):
            name, text = (
                form.translate(_IN_WORDS).format(*pair),
                form.format(*map(written_name, pair)),
            )
            yield _Candidate(name, text, np.where(np.isfinite(result), result, np.nan), pair)


def _forms(a: Floats, b: Floats, may_scale: bool) -> list[tuple[str, Floats]]:
    with np.errstate(all="ignore"):
        a_finite, b_finite = a[np.isfinite(a)], b[np.isfinite(b)]
        scale = float(f"{a_finite.std() / b_finite.std():.2g}")
        factor = np.format_float_positional(scale, trim="-")
        forms = [("{0} - {1}", a - b), ("{0} + {1}", a + b)]
        if not 1 / _SAME_UNIT < scale < _SAME_UNIT:
            forms = [
                (f"{{0}} - {factor} * {{1}}", a - scale * b),
                (f"{{0}} + {factor} * {{1}}", a + scale * b),
            ] * (may_scale and 0 < scale < np.inf)
        if b_finite.min() >= 0 and (a_finite.min() < 0 or (b == 0).sum() <= (a == 0).sum()):
            forms += [("{0} / {1}", a / b)]
        elif a_finite.min() >= 0:
            forms += [("{1} / {0}", b / a)]
        return forms + [("{0} * {1}", a * b)] * bool(min(a_finite.min(), b_finite.min()) >= 0)


def _promising(candidates: list[_Candidate], trial: Trial, fit: Fit) -> Iterator[_Candidate]:
    """Pick what best explains the residuals, take its effect away, and pick again."""
    residual, curvature = trial.residuals(fit)
    bins = {one: _bins(one.values) for one in candidates}
    for _ in range(_MOST_TRIED):
        strengths = {one: _strength(own, residual) for one, own in bins.items()}
        best = max(strengths, key=strengths.__getitem__, default=None)
        if best is None or not strengths[best] > _PROMISING + np.log(len(candidates)) / 2:
            return
        if trial.is_free(best.name):
            yield best
        for own, sizes in zip(residual, curvature, strict=True):
            effect = np.bincount(bins[best], own) / np.bincount(bins[best], sizes).clip(1e-30)
            own -= sizes * effect[bins[best]]
        bins = {one: own for one, own in bins.items() if one.pair != best.pair}


def _bins(values: Floats) -> Ints:
    some = values[:: 1 + len(values) // _ROWS_FOR_CUTS]
    some = np.sort(some[~np.isnan(some)])
    cuts = np.unique(some[len(some) * np.arange(1, _BINS) // _BINS]) if len(some) else some
    return find_bins(values, cuts).astype(np.intp)


def _strength(bins: Ints, residual: Floats) -> float:
    """Say by how many standard errors the bins' sums of residuals exceed what chance gives."""
    excess, cells = 0.0, 0
    for own in residual:
        sums, squares = np.bincount(bins, own), np.bincount(bins, own * own)
        is_used = squares > 0
        excess += float((sums[is_used] ** 2 / squares[is_used] - 1).sum())
        cells += int(is_used.sum())
    return excess / float(np.sqrt(2 * max(cells, 1)))
