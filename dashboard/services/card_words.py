"""A scorecard's and a rating table's figures as text, for the pages and the command.

Each table starts with its headings.
"""

import math

import numpy as np
import pandas as pd

from ebm_engine.export import Applicants, Effect, RateChange, RatingTable, move_text
from ebm_engine.model import Model, outcome_unit, with_unit
from ebm_engine.text import count, number_text

Lines = list[list[str]]


def _text(value: float, form: str) -> str:
    return "" if math.isnan(value) else format(value, form).replace("-", "−")


def relativity_text(value: float) -> str:
    """Write two decimals, or up to four if there are more. A tiny one keeps its digits."""
    if value < 0.01:
        return number_text(value, 3)
    return f"{value:,.2f}" if round(value, 2) == value else f"{value:,.4f}"


def exposure_text(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 or value.is_integer() else number_text(value, 3)


def rate_text(value: float) -> str:
    return "" if math.isnan(value) else number_text(value, 4)


def points_lines(table: pd.DataFrame) -> Lines:
    headings = ["Points", "Rows", "Bad rate", "Weight of evidence", "Information value"]
    forms = {
        "points": "d",
        "rows": ",d",
        "observed": ".1%",
        "weight_of_evidence": "z.3f",
        "information_value": ".4f",
    }
    lines = [
        [line["feature"], line["band"], *(_text(line[name], form) for name, form in forms.items())]
        for line in table.to_dict("records")
    ]
    return [["Feature", "Band", *headings], *lines]


def range_lines(ranges: pd.DataFrame) -> Lines:
    shares = {
        "observed": "Bad rate",
        "expected": "By the scale",
        "approval_rate": "Approval rate",
        "bad_rate_approved": "Bad rate if approved",
        "bad_rate_declined": "Bad rate if declined",
        "bads_declined": "Bads declined",
    }
    lines = [["Points", "Rows", *shares.values()]]
    lines[0].insert(4, "Cut-off")
    for line in ranges.to_dict("records"):
        lines.append([line["range"], f"{line['rows']:,}", *(_text(line[n], ".1%") for n in shares)])
        lines[-1].insert(4, "none" if pd.isna(line["cutoff"]) else str(line["cutoff"]))
    return lines


def separation_sentence(applicants: Applicants, noun: str) -> str:
    said = f"Of {count(len(applicants.points), noun)}, {applicants.bad_rate:.1%} are bad."
    gini, distance = applicants.separation()
    if math.isnan(gini):
        return said
    return f"{said} The points have a Gini of {gini:.3f} and a KS of {distance:.3f}."


def rating_lines(table: RatingTable) -> Lines:
    lines = [
        [
            line["feature"],
            line["band"],
            (relativity_text if at else number_text)(line["relativity"])
            + " base" * line["is_base"],
            exposure_text(line["exposure"]),
            rate_text(line["observed"]),
        ]
        for at, line in enumerate(table.table(all_bands=True).to_dict("records"))
    ]
    return [["Feature", "Band", "Relativity", table.exposure_name, "Observed"], *lines]


def change_lines(change: RateChange, most: int) -> Lines:
    """List the changes in the table's order. Of too many, list those that move most exposure."""
    table = change.changes
    moved = table["exposure"] * np.abs(np.log(table["after"] / table["before"]))
    has_base = change.before.base_rate != change.after.base_rate
    if has_base:
        moved.iloc[0] = np.inf
    lines = [["Feature", "Band", change.before.exposure_name, "Before", "After", "Change"]]
    for at, line in enumerate(table.loc[sorted(moved.nlargest(most).index)].to_dict("records")):
        text = number_text if has_base and not at else relativity_text
        rates = [text(line["before"]), text(line["after"])]
        move = move_text(line["after"] / line["before"] - 1)
        lines.append([line["feature"], line["band"], exposure_text(line["exposure"]), *rates, move])
    return lines


def move_lines(model: Model, effect: Effect) -> Lines:
    decimals = max(4 - math.floor(math.log10(effect.total_before)), 0)
    lines = [
        [
            line["move"].capitalize(),
            f"{line['rows']:,}",
            f"{line['rows'] / effect.rows:.1%}",
            *(
                with_unit(f"{line[name]:,.{decimals}f}", outcome_unit(model))
                for name in ("before", "after")
            ),
        ]
        for line in effect.by_size.to_dict("records")
    ]
    return [["Move", "Rows", "Share", "Total before", "Total after"], *lines]
