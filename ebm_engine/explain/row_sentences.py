"""One row's account in words."""

import numpy as np
import pandas as pd

from ebm_engine.explain.rows import RowAccount
from ebm_engine.model import amount_text, change_text, event_name, size_text
from ebm_engine.text import all_of, number_text

_LEAST_SHARE = 0.1  # of the largest contribution, for another to be worth a mention


def reasons_sentence(account: RowAccount, most: int = 3) -> str:
    """Name what raises and lowers the prediction most. With a style, give the prediction first."""
    lines, sizes = account.lines, account.lines["contribution"].abs()
    lines = lines[sizes > sizes.max() * _LEAST_SHARE * (not account.is_one_sided)]
    sides = {"raised": lines["contribution"] > 0, "lowered": lines["contribution"] < 0}
    if account.style and account.total < account.baseline:
        sides = dict(reversed(sides.items()))
    moves = "; and ".join(
        f"{verb} most by {_named(account, lines[side].head(most))}"
        for verb, side in sides.items()
        if side.any()
    )
    if account.style is None:
        return f"{_subject(account)} {moves or 'at the baseline: no term moves this row'}."
    if moves:
        return f"{_verdict(account)} It is {moves}."
    verb = "lowers" if account.style.is_downward(account.model) else "raises"
    return f"{_verdict(account)} No {account.by} {verb if account.is_one_sided else 'moves'} it."


def _named(account: RowAccount, lines: pd.DataFrame) -> str:
    has_amounts = account.style is not None and account.is_in_outcome_units
    named = []
    for title, value, effect in lines[["title", "value", "contribution"]].itertuples(index=False):
        if has_amounts:
            amount = change_text(account.model, effect)
            named.append(f"{title}{f' = {value}' * bool(value)} ({amount})")
        else:
            named.append(title + f" ({value})" * bool(value))
    return all_of(named)


def _verdict(account: RowAccount) -> str:
    """Give the prediction, and set it against the baseline if that is in the same units."""
    model, fault = account.model, account.without_exposure
    opening = f"Predicted {account.outcome} is"
    if fault:
        opening = f"As {fault}, only the rate of {account.outcome} can be explained. It is"
    elif model.predicts_chances:
        opening = f"The chance of {account.outcome} is"
    if not account.is_in_outcome_units:
        expected = float(np.exp(account.score)) if fault else account.expected
        return f"{opening} {amount_text(model, expected)}."
    said, start = (amount_text(model, one) for one in (account.total, account.baseline))
    if said == start:
        return f"{opening} {said}, the same as {_baseline_name(account)}."
    gap = account.total - account.baseline
    side = f"{size_text(model, gap)} {'above' if gap > 0 else 'below'}"
    return f"{opening} {said}, which is {side} {_baseline_name(account)} of {start}."


def _baseline_name(account: RowAccount) -> str:
    return "the baseline" if account.offset is None else "this row's baseline"


def _exposure_text(account: RowAccount) -> str | None:
    model, exposure = account.model, account.model.schema.exposure
    if exposure is None or account.exposure_text is None:
        return None
    return f"{model.title(exposure.name)} ({account.exposure_text})"


def baseline_sentence(account: RowAccount) -> str:
    """Say what the baseline is, and that it is no average where the link makes it differ."""
    said = "The baseline is what the model gives before any feature counts"
    if exposure := _exposure_text(account):
        said += f", at this row's {exposure}"
    elif account.offset is not None:
        said += ", at this row's init_score"
    if account.model.predicts_chances:
        return f"{said}. It is not the share of all rows that have this outcome."
    return f"{said}." + " It is not the mean of all rows." * (
        not account.model.loss.link.is_additive
    )


def _subject(account: RowAccount) -> str:
    """Say what the terms move. An offset is not ranked with them, as it is not centred."""
    model, outcome = account.model, account.outcome
    if account.without_exposure:
        return f"As {account.without_exposure}, only the rate can be explained. It is"
    subject = f"Predicted {outcome} is" if model.classes is None else f"The odds of {outcome} are"
    if model.is_survival:
        subject = f"The hazard of {event_name(model)} is"
    if model.is_multiclass:
        subject = f"The score of {outcome} is"
    if exposure := _exposure_text(account):
        return f"{subject} a rate times the exposure, {exposure}. The rate is"
    if account.offset:
        start = f"Apart from an init_score of {number_text(account.offset)}"
        return f"{start}, {subject[0].lower()}{subject[1:]}"
    return subject
