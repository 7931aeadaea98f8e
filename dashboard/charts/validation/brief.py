"""One page for a manager. Every text has a longest length, so that it stays one page."""

import unicodedata
from os import PathLike
from typing import Any

from dashboard.charts.document import write_page
from dashboard.charts.expectation_words import mean_of, mean_text
from dashboard.charts.main_points import main_points
from dashboard.charts.validation.blocks import capital
from dashboard.charts.validation.checks import verdict_of
from dashboard.charts.validation.status import CONCERN, NOT_ASSESSED, Check
from dashboard.wording import shortened, subject_name
from ebm_engine.evaluation import lift_table
from ebm_engine.studies import Validation
from ebm_engine.text import count

_QUESTIONS = {
    "Data": "Was it checked on the right data?",
    "Edits": "Was it changed by hand?",
    "Discrimination": "Does it tell high from low?",
    "Calibration": "Are its numbers right?",
    "Stability": "Does it hold over time?",
    "Fairness": "Does it treat groups alike?",
    "Challengers": "Would another method do better?",
    "Findings": "Are there open warnings?",
}
_FIFTHS = ("Lowest fifth", "Second", "Middle", "Fourth", "Highest fifth")


def _fitted(text: str, room: int) -> str:
    """Put text on one line, and cut it to the room of so many usual letters."""
    text, used = " ".join(text.split()), 0.0
    for at, letter in enumerate(text):
        is_wide = unicodedata.east_asian_width(letter) in "WF" or letter in "MWmw@"
        used += 2 if is_wide else 1.4 if letter.isupper() else 1
        if used > room:
            return f"{text[:at].rstrip()}…"
    return text


def _headline(checks: list[Check]) -> str:
    concerns, absent = (
        sum(one.status == kind for one in checks) for kind in (CONCERN, NOT_ASSESSED)
    )
    said = f"Of {len(checks)} checks, {concerns or 'none'} "
    said += f"{'needs' if concerns < 2 else 'need'} attention"
    return said + f", and {absent} {'was' if absent == 1 else 'were'} not made" * bool(absent) + "."


def _bars(validation: Validation) -> dict[str, Any] | None:
    """Set what happened beside what was predicted, in fifths of the test rows."""
    model, test = validation.model, validation.evidence.test
    if test is None or model.is_multiclass or not model.loss.has_totals:
        return None
    table = lift_table(test.experience(int(model.is_binary)), len(_FIFTHS))
    means = table[["expected", "actual"]].div(table["exposure"], axis=0)
    low, high = float(means.to_numpy().min(initial=0)), float(means.to_numpy().max(initial=0))
    if len(table) < len(_FIFTHS) or not low < high:
        return None
    fifths = [
        (
            name,
            [
                (
                    mean_text(model, line, str(key)),
                    100 * (min(mean, 0) - low) / (high - low),
                    100 * abs(mean) / (high - low),
                )
                for key, mean in own.items()
            ],
        )
        for name, line, own in zip(
            _FIFTHS, table.to_dict("records"), means.to_dict("records"), strict=True
        )
    ]
    return {"title": _fitted(capital(mean_of(model, int(model.is_binary))), 90), "fifths": fifths}


def write_brief(validation: Validation, checks: list[Check], path: str | PathLike[str]) -> None:
    evidence, model = validation.evidence, validation.model
    tested = ""
    if evidence.test:
        tested = f"It was tested on {count(len(evidence.test.rows), 'row')}"
        tested += "." if evidence.doubt else " that it had not learned from."
        tested += f" {_fitted(verdict_of(validation).reasons, 400)}"
    write_page(
        "validation-summary.html",
        path,
        None,
        name=_fitted(validation.name or "", 70),
        subject=_fitted(subject_name(model), 90),
        version=model.version,
        fingerprint=validation.sha256[:12],
        purpose=_fitted(validation.purpose, 330),
        headline=_headline(checks),
        has_concern=any(one.status == CONCERN for one in checks),
        tested=tested,
        checks=[(_QUESTIONS[one.area], one.status, _fitted(one.plain, 230)) for one in checks],
        points=[
            (_fitted(shortened(one.title, 60), 80), _fitted(one.sentence, 250))
            for one in main_points(model)
        ],
        bars=_bars(validation),
    )
