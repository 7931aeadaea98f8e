"""Where the whole model departs from a pair and its two features, and what makes it do so."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from ebm_engine.arrays import Flags, Floats
from ebm_engine.explain.departures import BinnedRows, Cause, class_mix, find_causes, usual_size
from ebm_engine.explain.pairs import pair_scores
from ebm_engine.model import THIN_ROWS, Model, Term

Cell = tuple[int, int]
_NOTABLE = 0.5  # of the difference that the pair and its features make
_JOINT = 0.6  # of the gap, which must be peculiar to this line
_ALIKE, _MOST_ALIKE = 0.8, 2
_VISIBLE = 0.25  # of the range of the whole model's predictions
_STANDARD_ERRORS = 4  # more than usual, as the cell is picked from many


@dataclass(frozen=True)
class PairDeparture:
    """A PairDeparture sets the cell `here` against `there`, which differs from it on one `side`.

    `implied` is the prediction here, if only the pair and its two features made the difference.
    `alike` lists other positions on that side that depart as far.
    `causes` need the rows. `through` is the position of the term that carries most of the first.
    """

    here: Cell
    there: Cell
    side: int
    implied: float
    alike: tuple[int, ...] = ()
    causes: tuple[Cause, ...] = ()
    through: int | None = None


def find_pair_departure(
    model: Model, term: Term, klass: int, rows: BinnedRows | None = None
) -> PairDeparture | None:
    """Find the two cells in a line that the pair and its features misrepresent most, if any.

    A gap that a whole row or column shares is one feature's own, and is not the pair's to tell.
    """
    if term.predicted is None:
        return None
    mix, whole = _mix(model, term, klass), _as_scores(model, term.predicted[..., klass])
    own = np.stack([pair_scores(model, term, one, True) for one in range(len(mix))], -1) @ mix
    solid = (term.counts >= THIN_ROWS) & np.isfinite(whole)
    if not solid.any():
        return None
    gaps = _joint_part(np.where(solid, whole - own, 0), np.where(solid, term.counts, 0.0))
    # Each cell counts by how far its prediction is off, which is what a reader would be misled by.
    misses = np.abs(term.predicted[..., klass] - _as_outcomes(model, whole - gaps))
    misses = np.where(solid, misses * np.sqrt(term.counts), -1)
    here, side = _cell(misses.argmax(), misses), int(gaps.shape[1] < gaps.shape[0])
    line = np.indices(gaps.shape)[1 - side] == here[1 - side]
    there = _cell(np.where(solid & line, -np.sign(gaps[here]) * gaps, -np.inf).argmax(), gaps)
    change = float(own[here] - own[there])
    gap, implied = whole[here] - whole[there] - change, _as_outcomes(model, whole[there] + change)
    noise = usual_size(model, mix) * np.sqrt(1 / term.counts[here] + 1 / term.counts[there])
    predicted = term.predicted[..., klass]
    if (
        abs(gap) <= _NOTABLE * abs(change)
        or (gaps[here] - gaps[there]) / gap <= _JOINT
        or abs(predicted[here] - implied) <= _VISIBLE * np.ptp(predicted[solid])
        or abs(gap) <= _STANDARD_ERRORS * noise
    ):
        return None
    is_alike = solid & line & ((whole - own - (whole - own)[there]) / gap >= _ALIKE)
    alike = [at for at in np.nonzero(is_alike)[side].tolist() if at != here[side]]
    found = PairDeparture(here, there, side, float(implied), tuple(alike[:_MOST_ALIKE]))
    return found if rows is None else _with_causes(model, term, mix, rows, found, np.sign(gap))


def usual_pair_effect(model: Model, term: Term, klass: int) -> float | None:
    """Estimate by how much a prediction would differ without the pair, on average."""
    if term.predicted is None:
        return None
    predicted, scores = term.predicted[..., klass], term.scores @ _mix(model, term, klass)
    changes = np.abs(predicted - _as_outcomes(model, _as_scores(model, predicted) - scores))
    return float(np.average(np.nan_to_num(changes), weights=term.cell_exposures))


def _mix(model: Model, term: Term, klass: int) -> Floats:
    main = next((one for one in model.terms if not one.is_pair), None)
    return class_mix(model, main, klass) if main else np.eye(len(model.intercept))[klass]


def _as_scores(model: Model, predictions: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray((logit if model.is_multiclass else model.loss.link.apply)(predictions))


def _as_outcomes(model: Model, scores: Floats) -> Floats:
    return np.asarray((expit if model.is_multiclass else model.loss.link.inverse)(scores))


def _cell(index: np.intp, table: Floats) -> Cell:
    return divmod(int(index), len(table.T))


def _joint_part(table: Floats, weights: Floats) -> Floats:
    """Take each row's and each column's mean out of a table."""
    for axis in (0, 1) * 5:
        sizes = np.maximum(weights.sum(axis, keepdims=True), 1)
        table = table - (table * weights).sum(axis, keepdims=True) / sizes
    return table


def _with_causes(
    model: Model, term: Term, mix: Floats, rows: BinnedRows, found: PairDeparture, way: float
) -> PairDeparture | None:
    """Within the line, the two cells are two groups of one feature's bins, as in a shape."""
    side, cells = found.side, term.cells(rows.bins)
    ends = [np.ravel_multi_index(cell, term.counts.shape) for cell in (found.here, found.there)]
    is_used = np.isin(cells, ends) & (rows.sizes > 0)
    rows = BinnedRows({at: own[is_used] for at, own in rows.bins.items()}, rows.sizes[is_used])
    turned = replace(term, features=(term.features[side], term.features[1 - side]))
    here: Flags = term.axes[side] == found.here[side]
    causes = find_causes(
        model, turned, mix, rows, (here, term.axes[side] == found.there[side]), way
    )
    if not causes:
        return None
    shares = [rows.sizes * (cells[is_used] == end) for end in ends]
    contrast = way * (shares[0] / shares[0].sum() - shares[1] / shares[1].sum())
    carried = {
        position: contrast @ other.contributions(rows.bins) @ mix
        for position, other in enumerate(model.terms)
        if causes[0].feature in other.features
    }
    return replace(found, causes=causes, through=max(carried, key=carried.__getitem__))
