"""The checks of stability and fairness."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from dashboard.charts.expectation_words import are_off_beyond_chance, is_off, outcome_of
from dashboard.charts.validation.status import CONCERN, NO_CONCERN, NOT_ASSESSED, Check, why_no_test
from dashboard.wording import per_exposure, shortened
from ebm_engine.arrays import Flags
from ebm_engine.evaluation import LARGE, MODERATE, group_title
from ebm_engine.model import Model, amount_text
from ebm_engine.studies import LEAST_GROUP_ROWS, TEST, Fairness, Validation
from ebm_engine.text import all_of, count

FOUR_FIFTHS = 0.8
_LEAST_PERIODS = 2
_LONGEST_NAME = 40
_ON_TRAINING = " This rests on training rows alone, which flatter the model."
# Each rate, what the rows that it counts are, and whether its opposite matters as much.
_RATES = {
    "selection_rate": ("it predicts {outcome} for {high} of the rows where {first}", True),
    "false_negative_rate": ("it misses {high} of the cases of {outcome} where {first}", False),
    "false_positive_rate": (
        "it wrongly predicts {outcome} for {high} of the others where {first}",
        False,
    ),
}


def ranks_worse(table: pd.DataFrame) -> Flags:
    """Mark the periods whose Gini is measurably under four fifths of the median period's."""
    usual = table["gini"].dropna().median() if table["gini"].notna().any() else np.nan
    return np.asarray(
        (table["gini_upper"] < FOUR_FIFTHS * usual) & (table["rows"] >= LEAST_GROUP_ROWS)
    )


def has_drifted(table: pd.DataFrame) -> Flags:
    """Mark the periods whose predictions have moved. Those of training rows make up the norm."""
    is_test = table["role"] == TEST
    return np.asarray(table["drift"].isin([LARGE, MODERATE]) & (is_test | (not is_test.any())))


def judged_periods(table: pd.DataFrame) -> Flags:
    """Mark the test periods if there are several, as training periods would dilute their misses."""
    is_test = table["role"] == TEST
    are_several = (is_test & (table["rows"] >= LEAST_GROUP_ROWS)).sum() >= _LEAST_PERIODS
    return np.asarray(is_test | (not are_several))


def stability_check(validation: Validation) -> Check:
    evidence, model, stability = validation.evidence, validation.model, validation.stability
    if not evidence.samples:
        return Check("Stability", NOT_ASSESSED, *why_no_test(evidence))
    if stability is None:
        why = "No column of dates or periods was chosen, so change over time is unknown."
        return Check("Stability", NOT_ASSESSED, why, "No dates were given to check this by.")
    tables, title = list(stability.tables.values()), model.title(stability.column)
    judged = judged_periods(tables[0])
    periods = tables[0]["group"][judged]
    if periods[tables[0]["rows"][judged] >= LEAST_GROUP_ROWS].nunique() < _LEAST_PERIODS:
        why = f"Fewer than two periods of {title} have {LEAST_GROUP_ROWS} rows to measure on."
        return Check("Stability", NOT_ASSESSED, why, "Too few periods have enough rows to tell.")
    off, worse, drifted = (
        np.array([mark(table)[judged] for table in tables])
        for mark in (is_off, ranks_worse, has_drifted)
    )
    signs = [
        (
            "the predictions are off beyond chance",
            "was too high or too low",
            off & are_off_beyond_chance([table[judged] for table in tables]),
        ),
        ("it ranks the rows clearly worse than usual", "told rows apart less well", worse),
        (
            "the predictions are spread unlike the training rows'",
            "met a different mix of rows",
            drifted,
        ),
    ]
    seen = [
        (*words, periods[np.asarray(marks.any(axis=0))].nunique())
        for *words, marks in signs
        if marks.any()
    ]
    span = count(periods.nunique(), "period" if judged.all() else "test period")
    remark = _ON_TRAINING * (evidence.test is None)
    if not seen:
        found = f"Over {span} of {title}, calibration, ranking and the spread of predictions hold."
        plain = f"No measurable change over {span}."
        return Check("Stability", NO_CONCERN, found + remark, plain + remark)
    found = f"Of {span} of {title}, {all_of([f'{words} in {n}' for words, _, n in seen])}."
    plain = f"Of {span}, it {all_of([f'{words} in {n}' for _, words, n in seen])}."
    return Check("Stability", CONCERN, found + remark, plain + remark)


def _where(model: Model, column: str, group: str) -> str:
    names = model.title(column), group_title(model, column, group)
    return " is ".join(shortened(name, _LONGEST_NAME) for name in names)


def disparities(model: Model, fairness: Fairness) -> Iterator[str]:
    """Describe each way in which the model treats two of the column's groups differently."""
    where, text = partial(_where, model, fairness.column), partial(amount_text, model, digits=3)
    tables = []
    for klass, results in fairness.by_class.items():
        solid = results.table[results.table["rows"] >= LEAST_GROUP_ROWS].set_index("group")
        tables.append(solid)
        if not results.ends:
            continue
        outcome = outcome_of(model, klass)
        for rate, (words, is_two_sided) in _RATES.items() if model.classes is not None else ():
            if pair := _apart(solid, rate, is_two_sided):
                high, low = (text(float(solid[rate][one])) for one in pair)
                said = words.format(outcome=outcome, high=high, first=where(pair[0]))
                said += f", against {low} where {where(pair[1])}"
                if is_two_sided:
                    actual = (text(float(solid["actual_rate"][one])) for one in pair)
                    said += " (what happened: {} and {})".format(*actual)
                yield said
        means = solid[["expected", "actual"]].div(solid["exposure"], axis=0).loc[list(results.ends)]
        (highest, high_seen), (lowest, low_seen) = means.to_numpy().tolist()
        if highest > 0 and lowest < FOUR_FIFTHS * highest and model.classes is None:
            yield (
                f"it predicts {text(highest)}{per_exposure(model)} where {where(results.ends[0])}, "
                f"against {text(lowest)} where {where(results.ends[1])} (what happened: "
                f"{text(high_seen)} and {text(low_seen)})"
            )
    if (off := np.array(list(map(is_off, tables)))).any() and are_off_beyond_chance(tables):
        yield (
            f"its predictions are off beyond chance in {off.any(axis=0).sum()} of "
            f"{off.shape[1]} groups of {shortened(model.title(fairness.column), _LONGEST_NAME)}"
        )


def _apart(groups: pd.DataFrame, rate: str, is_two_sided: bool) -> tuple[str, str] | None:
    """Find two groups whose intervals do not meet, and whose rates fail the four-fifths rule.

    Either outcome may be the one that people want, so a selection rate is tried both ways.
    """
    known = groups.dropna(subset=rate)
    if known.empty:
        return None
    first, second = str(known[f"{rate}_lower"].idxmax()), str(known[f"{rate}_upper"].idxmin())
    high, low = known[rate][first], known[rate][second]
    fails = low < FOUR_FIFTHS * high or (is_two_sided and 1 - high < FOUR_FIFTHS * (1 - low))
    is_measurable = known[f"{rate}_lower"][first] > known[f"{rate}_upper"][second]
    return (first, second) if fails and is_measurable else None


def is_comparable(fairness: Fairness) -> bool:
    return any(results.ends for results in fairness.by_class.values())


def uses_column(model: Model, column: str) -> bool:
    used = {model.features[at].name for at in model.used_features}
    return column in used | {one.name for one in model.needed_columns}


def fairness_check(validation: Validation) -> Check:
    evidence, model = validation.evidence, validation.model
    if not evidence.samples:
        return Check("Fairness", NOT_ASSESSED, *why_no_test(evidence))
    if not validation.by_groups:
        why = "No column was chosen whose groups should be compared."
        return Check("Fairness", NOT_ASSESSED, why, "No groups were named to compare.")
    kinds: dict[str, list[str]] = {"differ": [], "alike": [], "thin": [], "used": []}
    for one in validation.by_groups:
        title = shortened(model.title(one.column), _LONGEST_NAME)
        differs = any(disparities(model, one))
        kinds["differ" if differs else "alike" if is_comparable(one) else "thin"].append(title)
        kinds["used"] += [title] * uses_column(model, one.column)
    sentences = {
        "differ": "Its results differ between the groups of {}.",
        "alike": "No large, measurable gap was found by {}.",
        "thin": "Too few rows to compare by {}.",
        "used": "It takes {} as input.",
    }
    said = " ".join(sentences[kind].format(all_of(names)) for kind, names in kinds.items() if names)
    said += _ON_TRAINING * (evidence.test is None)
    status = (
        CONCERN
        if kinds["differ"] or kinds["used"]
        else NO_CONCERN
        if kinds["alike"]
        else NOT_ASSESSED
    )
    return Check("Fairness", status, said, said)
