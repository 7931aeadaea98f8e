"""A model's results period by period, and for the groups that fairness is judged by."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags
from ebm_engine.evaluation import (
    LARGE,
    MODERATE,
    Segments,
    check_frame,
    expectation_table,
    period_groups,
    prediction_drift,
    ranking_table,
    segments,
)
from ebm_engine.model import Model, class_names
from ebm_engine.studies.experiment import TEST, TRAINING
from ebm_engine.studies.validation.evidence import Evidence, Sample

LEAST_GROUP_ROWS = 30
_COVERED = 0.9  # of the training rows lie in periods with test rows, if the split is not by time
_GAP_TERMS = 3


def judged_classes(model: Model) -> list[int]:
    """List the classes that get figures of their own: each of many, or the second of two."""
    return list(range(len(model.intercept))) if model.is_multiclass else [int(model.is_binary)]


@dataclass(frozen=True)
class Stability:
    """Stability has a table for each judged class, with a line for each period and `role`.

    A line has the figures of `actual_vs_expected`, its `gini`, the `psi` of its predictions against
    the training rows' with the `drift` label, and the features that have `moved`.
    """

    column: str
    tables: dict[int, pd.DataFrame]


def stability_of(evidence: Evidence, column: str, unit: str | None) -> Stability:
    """Judge each period on its test rows if they span the periods, or else on all its rows."""
    model, samples = evidence.model, evidence.samples
    cells = pd.concat([one.column(column) for one in samples], ignore_index=True)
    periods = period_groups(cells, unit)
    codes = np.split(periods.codes, [len(samples[0].rows)])
    sets = list(zip(samples, codes, strict=False))
    if len(sets) > 1 and np.isin(codes[0], codes[1]).mean() >= _COVERED:
        sets = sets[1:]
    parts = [
        (label, sample, own == at)
        for at, label in enumerate(periods.labels)
        for sample, own in sets
        if (own == at).any()
    ]
    moved = [_moved_features(sample, inside, str(cells.name)) for _, sample, inside in parts]
    tables = {}
    for klass in judged_classes(model):
        usual, lines = samples[0].experience(klass).rates, []
        for label, sample, inside in parts:
            rows = sample.experience(klass).take(inside)
            gini = ranking_table(rows).iloc[0]
            psi, drift = prediction_drift(usual, rows.rates, len(parts))
            lines.append(
                expectation_table(rows, []).assign(
                    group=label,
                    role=TEST if sample is evidence.test else TRAINING,
                    gini=gini["value"],
                    gini_lower=gini["lower"],
                    gini_upper=gini["upper"],
                    psi=psi,
                    drift=drift,
                )
            )
        tables[klass] = pd.concat(lines, ignore_index=True).assign(moved=pd.Series(moved))
    return Stability(str(cells.name), tables)


def feature_drift(sample: Sample, inside: Flags | slice = slice(None)) -> pd.DataFrame:
    """Tabulate how far each feature of these rows is from the training rows', furthest first."""
    return check_frame(sample.model, sample.rows.features.iloc[inside]).drift


def _moved_features(sample: Sample, inside: Flags, period: str) -> list[str]:
    """The period's own column has moved by definition, so it is not named."""
    drift, parts = feature_drift(sample, inside), sample.model.schema.derived
    own = {period, *(part.name for part in parts if part.source == period)}
    return [
        name for name in drift["feature"][drift["label"].isin([LARGE, MODERATE])] if name not in own
    ]


@dataclass(frozen=True)
class GroupResults:
    """GroupResults have a line for each group, with `actual_vs_expected` and `by_group` in one.

    `ends` are the groups with the highest and the lowest mean prediction, and `gap` has the terms
    that part them most. Both are empty unless two groups have enough rows.
    """

    table: pd.DataFrame
    ends: tuple[str, ...]
    gap: pd.DataFrame


@dataclass(frozen=True)
class Fairness:
    column: str
    by_class: dict[int, GroupResults]


def fairness_of(sample: Sample, column: str) -> Fairness:
    cells = sample.column(column).reset_index(drop=True)
    groups = segments(cells)
    results = {k: _group_results(sample, cells, groups, k) for k in judged_classes(sample.model)}
    return Fairness(str(cells.name), results)


def _group_results(sample: Sample, cells: pd.Series, groups: Segments, klass: int) -> GroupResults:
    model, table = sample.model, expectation_table(sample.experience(klass), [groups])
    label = class_names(model)[klass] if model.is_multiclass else None
    if model.classes is not None:
        table = table.join(
            sample.performance.by_group(cells, label).drop(columns=["group", "rows"])
        )
    solid = table[table["rows"] >= LEAST_GROUP_ROWS].set_index("group")
    means = (solid["expected"] / solid["exposure"]).sort_values()
    if len(means) < 2:
        return GroupResults(table, (), pd.DataFrame())
    highest, lowest = str(means.index[-1]), str(means.index[0])
    gap = sample.performance.gap(cells, highest, lowest, label)
    return GroupResults(
        table, (highest, lowest), gap[gap["term"].isin(model.term_names)][:_GAP_TERMS]
    )
