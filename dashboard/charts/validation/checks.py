"""The summary: for each area, whether a reviewer should look closer, and why."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from dashboard.charts.coverage import below_sentence, misses_share
from dashboard.charts.expectation_words import (
    are_off_beyond_chance,
    is_beyond_chance,
    is_off,
    mean_of,
    mean_text,
    miss_words,
)
from dashboard.charts.validation.group_checks import fairness_check, stability_check
from dashboard.charts.validation.status import CONCERN, NO_CONCERN, NOT_ASSESSED, Check, why_no_test
from dashboard.verdict import Verdict, is_reassuring, verdict
from dashboard.wording import FINDING_NAMES, metric_text
from ebm_engine.evaluation import METRIC_NAMES, expectation_table, is_grouped, lift_table
from ebm_engine.model import LEAK, TOO_GOOD, Model
from ebm_engine.studies import Answered, Evidence, Validation, judged_classes
from ebm_engine.text import all_of, count

BANDS = 10
FIGURE_NAMES = METRIC_NAMES | {"gini": "Gini", "ks": "KS"}
_TELLING_R2 = 0.25  # rare events stay below it, however well their rates are known
_KEPT_SHARE = 0.9  # of the training rows' lead over chance, which the test rows should keep


def checks_of(validation: Validation) -> list[Check]:
    return [
        _data(validation.evidence),
        _edits(validation.model),
        _discrimination(validation),
        _calibration(validation.evidence),
        stability_check(validation),
        fairness_check(validation),
        _challengers(validation),
        _findings(validation),
    ]


def conclusion(checks: list[Check]) -> str:
    concerns, absent = (
        [one.area.lower() for one in checks if one.status == status]
        for status in (CONCERN, NOT_ASSESSED)
    )
    said = f"Needs attention: {all_of(concerns)}." if concerns else "No check raised a concern."
    return said + f" Not assessed: {all_of(absent)}." * bool(absent)


def figure_text(name: str, value: float) -> str:
    return metric_text("auc" if name in ("gini", "ks") else name, value)


def verdict_of(validation: Validation) -> Verdict:
    """Grade the model on the test rows. Dismissing a leak counts only if a reason is given."""
    standing = (one.finding for one in validation.findings if not (one.is_dismissed and one.answer))
    measured = validation.evidence.measured
    return verdict(replace(validation.model, test_metrics=measured, findings=tuple(standing)))


def _data(evidence: Evidence) -> Check:
    if evidence.doubt:
        plain = "The data given for this check do not match how the model was built."
        return Check("Data", CONCERN, evidence.doubt, f"{plain} Do not rely on the figures here.")
    if not evidence.training:
        found = "The training rows were not at hand, so what the model learned from is unchecked."
        return Check("Data", NOT_ASSESSED, found, "The data that built it were not at hand.")
    counted = "the training rows fill each of the model's bins exactly as in training."
    found = {
        True: "The table has the same hash as the one that trained the model.",
        False: f"The table differs from the one that trained the model, but {counted}",
        None: f"There is no hash to compare, but {counted}",
    }[evidence.is_same_table]
    found += " The test rows were given apart, as rows that it never saw." * evidence.is_test_given
    if evidence.is_same_table is False and evidence.test and not evidence.is_test_given:
        found += " The test rows may have changed."
        return Check("Data", CONCERN, found, "The data have changed since the model was built.")
    return Check("Data", NO_CONCERN, found, "Yes, on the data that it was built with.")


def _edits(model: Model) -> Check:
    if not model.revisions:
        return Check("Edits", NO_CONCERN, "The model is as it was trained.", "No.")
    changes = count(sum(len(one.changes) for one in model.revisions), "change")
    if unexplained := sum(not one.note.strip() for one in model.revisions):
        said = f"{changes} by hand, with no reason given for {count(unexplained, 'version')}."
        return Check("Edits", CONCERN, said, f"Yes: {said}")
    said = f"{changes} by hand, with the reasons written down."
    return Check("Edits", NO_CONCERN, said, f"Yes: {said}")


def main_figure(evidence: Evidence) -> str:
    """Name the figure that says best how well this model tells rows apart."""
    model = evidence.model
    if model.classes is not None:
        return "auc"
    if not model.loss.fits_mean:
        return "concordance" if model.is_survival else model.loss.metric.key
    has_gini = all(np.isfinite(one.metrics["value"]["gini"]) for one in evidence.samples)
    is_for_groups = model.is_rate or evidence.samples[-1].metrics["value"]["r2"] < _TELLING_R2
    return "gini" if has_gini and is_for_groups else "r2"


def _discrimination(validation: Validation) -> Check:
    evidence, graded = validation.evidence, verdict_of(validation)
    if not evidence.test:
        return Check("Discrimination", NOT_ASSESSED, *why_no_test(evidence))
    key = main_figure(evidence)
    value, lower, upper = (evidence.test.metrics[end][key] for end in ("value", "lower", "upper"))
    found = f"{graded.grade} {FIGURE_NAMES[key]} is {figure_text(key, value)}"
    found += f" ({figure_text(key, lower)} to {figure_text(key, upper)})" * bool(np.isfinite(upper))
    found, has_fallen = f"{found} on the test rows", False
    if evidence.training:
        trained, chance = (
            evidence.training.metrics["value"][key],
            0.5 * (key in ("auc", "concordance")),
        )
        found += f", and {figure_text(key, trained)} on the training rows"
        has_fallen = bool(upper < trained and value - chance < _KEPT_SHARE * (trained - chance))
        has_fallen &= key != evidence.model.loss.metric.key  # of which less is better
    fall = " It does clearly worse on new rows than on those it learned from." * has_fallen
    status = NO_CONCERN if is_reassuring(graded) and not has_fallen else CONCERN
    return Check("Discrimination", status, f"{found}.{fall}", graded.grade + fall)


def _share_below(model: Model, table: pd.DataFrame) -> Check:
    said = below_sentence(model, table)
    if (aim := model.loss.share_below) is None:
        return Check("Calibration", NOT_ASSESSED, said, "A typical value has no total to check.")
    *groups, whole = misses_share(table, aim).tolist()
    is_off = whole or is_beyond_chance(np.array(groups))
    return Check("Calibration", CONCERN if is_off else NO_CONCERN, said, said)


def _calibration(evidence: Evidence) -> Check:
    if not (test := evidence.test):
        return Check("Calibration", NOT_ASSESSED, *why_no_test(evidence))
    model, classes = evidence.model, judged_classes(evidence.model)
    if not model.loss.has_totals:
        return _share_below(model, test.performance.share_below())
    rows = [test.experience(klass) for klass in classes]
    wholes = [expectation_table(one, []) for one in rows]
    totals = np.concatenate([is_off(whole) for whole in wholes])
    lifts = [lift_table(one, BANDS) for one in rows]
    bands = np.concatenate(list(map(is_off, lifts)))
    if model.is_multiclass:
        is_total_off = are_off_beyond_chance(wholes)
        plain = (
            f"The predicted share is off for {totals.sum() or 'none'} of the {len(classes)} "
            "classes."
        )
    else:
        line, is_total_off = wholes[0].to_dict("records")[0], bool(totals[0])
        plain = (
            f"The {mean_of(model, classes[0])} was {mean_text(model, line)}, against "
            f"{mean_text(model, line, 'expected')} predicted: {miss_words(model, line)}, which is "
            f"{'beyond' if is_total_off else 'within'} chance."
        )
    are_bands_off = are_off_beyond_chance(lifts)
    found = f"{plain} Of {len(bands)} bands of test rows, {bands.sum() or 'none'} "
    found += "is off" if bands.sum() < 2 else "are off"
    if bands.any():
        found += ", which is more than chance gives" if are_bands_off else ", as chance can give"
    plain += " It is off for some levels of prediction." * (are_bands_off and not is_total_off)
    status = CONCERN if is_total_off or are_bands_off else NO_CONCERN
    return Check("Calibration", status, f"{found}.", plain)


def _challengers(validation: Validation) -> Check:
    if not validation.challengers:
        evidence = validation.evidence
        why = "No comparison with other learners was run for this model."
        if not (evidence.training and evidence.test):
            why = "Other learners need both training rows and test rows."
        return Check("Challengers", NOT_ASSESSED, why, "No other method was tried.")
    comparison, key = validation.challengers.comparison, validation.model.loss.metric.key
    table = comparison.table
    better = table[table[f"{key}_difference_upper"] < 0].sort_values(key)
    if better.empty:
        plain = f"None of the {len(table) - 1} other methods that were tried did measurably better."
        return Check("Challengers", NO_CONCERN, comparison.verdict, plain)
    simple = better["learner"][~better["black_box"]].tolist()
    found = comparison.verdict + f" Simpler, and measurably better: {all_of(simple)}." * bool(
        simple
    )
    gain = -better[f"{key}_difference"].iloc[0] / table[key].iloc[0]
    kind = "A method that is harder to explain" if better["black_box"].iloc[0] else "A simpler one"
    return Check("Challengers", CONCERN, found, f"{kind} had {gain:.1%} less error.")


def finding_state(model: Model, one: Answered) -> str:
    if one.is_dismissed:
        return "Dismissed" if one.answer else "Dismissed without a reason"
    if one.answer:
        return "Answered"
    return "Settled by a group" if is_grouped(model, one.finding) else "Unanswered"


def is_open(model: Model, one: Answered) -> bool:
    return not one.answer and (one.is_dismissed or not is_grouped(model, one.finding))


def _findings(validation: Validation) -> Check:
    model, findings = validation.model, validation.findings
    if validation.evidence.findings is None:
        why = "The model holds no findings, and there were no training rows to search."
        return Check("Findings", NOT_ASSESSED, why, "The data were not searched for faults.")
    if not findings:
        said = "The search for faults in the data and the model found none."
        return Check("Findings", NO_CONCERN, said, said)
    states = Counter(finding_state(model, one).lower() for one in findings)
    found = f"{count(len(findings), 'finding')}: {all_of([f'{n} {s}' for s, n in states.items()])}."
    waiting = sum(is_open(model, one) for one in findings)
    plain = f"{count(len(findings), 'warning')} about the data or the model, " + (
        f"of which {waiting} still {'needs' if waiting == 1 else 'need'} an answer."
        if waiting
        else "with none left open."
    )
    standing = (one.finding for one in findings if not (one.is_dismissed and one.answer))
    if leak := next((one for one in standing if one.kind in (LEAK, TOO_GOOD)), None):
        found += f" {FINDING_NAMES[leak.kind]}: {model.title(leak.feature)}."
        plain += " An input may give the outcome away."
    return Check("Findings", CONCERN if waiting or leak else NO_CONCERN, found, plain)
