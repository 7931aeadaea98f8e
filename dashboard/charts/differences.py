"""The difference between two predictions, part by part: of two rows, or of two groups' means."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts.row_scale import RowScale
from dashboard.charts.theme import (
    LINE,
    Figure,
    axis,
    direction_key,
    figure,
    hover,
    label_axis,
    plain,
    plain_term,
    sign_colour,
    zero_line,
)
from dashboard.wording import shortened, signed
from ebm_engine.explain import RowAccount, differences_between
from ebm_engine.model import BY_TERM, Model, amount_text, outcome_name

_TOP = 15
_Line = tuple[str, float, str]  # a label, a difference and more for its hover text, as safe markup


def _difference_figure(
    scale: RowScale,
    lines: Sequence[_Line],
    kind: str,
    table: pd.DataFrame,
    names: tuple[str, str],
    title: str,
) -> Figure:
    """Draw a bar for each of the largest lines, which are of one `kind`, and one for their sum."""
    moving = sorted((line for line in lines if line[1]), key=lambda line: -abs(line[1]))
    shown, rest = moving[:_TOP], [line[1] for line in moving[_TOP:]]
    shown += [(f"All other {kind}s ({len(rest):,})", sum(rest), "")] * bool(rest)
    shown.append(("<b>Sum</b>", sum(line[1] for line in lines), ""))
    gaps = [float(gap) * scale.factor for _, gap, _ in shown]
    texts = [
        f"{label}{more}<br>Difference {plain(scale.change(gap, 5))}" for label, gap, more in shown
    ]
    bars = {
        "type": "bar",
        "orientation": "h",
        "name": "Differences",
        "x": gaps,
        "y": list(range(len(gaps))),
        "text": [plain(scale.change(gap), 40) for _, gap, _ in shown],
        "textposition": "outside",
        "cliponaxis": False,
        "constraintext": "none",
        "marker": {"color": [*map(sign_colour, gaps[:-1]), LINE]},
        **hover(texts),
    }
    low, high = min(*gaps, 0), max(*gaps, 0)
    room = 0.15 * (high - low) or 1
    return figure(
        [bars],
        table,
        title,
        f"From {plain(names[0], 30)} to {plain(names[1], 30)}, each {kind} "
        f"{direction_key(scale.moved)}",
        140 + 26 * len(shown),
        xaxis=axis(
            f"Difference in {plain(scale.title(of_change=True), 100)}",
            range=[low - room, high + room],
            fixedrange=True,
        ),
        yaxis=label_axis([line[0] for line in shown], fixedrange=True),
        shapes=[zero_line("x")],
        bargap=0.25,
    )


def _row_line(start: RowAccount, end: RowAccount, line: Any) -> _Line:
    """Name a group by the one feature in it that differs, if there is only one."""
    title, before, after, more = line.title, line.before, line.after, ""
    if not after:
        old, new = (account.values_in(account.parts[line.Index]) for account in (start, end))
        changed = [(name, old[name], new[name]) for name in old if old[name] != new[name]]
        more = "".join(
            f"<br>{plain(f'{name}: {was} → {now}')}" for name, was, now in changed[:_TOP]
        )
        if len(changed) == 1:
            (title, before, after), more = changed[0], ""
    label = plain_term(title, 36)
    label += f": {plain(before, 44)} → <b>{plain(after, 44)}</b>" * bool(after)
    return (
        label + " ⚠" * bool(line.note),
        line.difference,
        more + f"<br>⚠ {line.note}" * bool(line.note),
    )


def two_rows_figure(start: RowAccount, end: RowAccount, names: tuple[str, str]) -> Figure:
    """Draw how the prediction gets from one account to another of the same class and style."""
    model, scale, found = start.model, RowScale.of(start), differences_between(start, end)
    lines = [_row_line(start, end, line) for line in found.itertuples() if line.difference]
    subject = "Probability of" if model.predicts_chances else "Predicted"
    change = " → ".join(amount_text(model, account.expected) for account in (start, end))
    title = f"{subject} {shortened(start.outcome, 56)}: {change}"
    if fault := start.without_exposure or end.without_exposure:
        title += f" ({fault}, so the bars compare rates)"
    table = found[["name", "before", "after"]].rename(columns={"name": start.by})
    table = table.assign(difference=found["difference"] * scale.factor, unit=scale.unit)
    kind = BY_TERM if start.by == BY_TERM else "difference"
    return _difference_figure(scale, lines, kind, table, names, title)


def gap_figure(model: Model, klass: int, table: pd.DataFrame, names: tuple[str, str]) -> Figure:
    """Draw each term's part of the gap between two groups, from `Performance.gap`."""
    is_rounding = np.isclose(table["first"], table["second"], rtol=1e-9, atol=0)
    table = table.assign(gap=(table["first"] - table["second"]).mask(is_rounding, 0))
    table = table.sort_values("gap", key=abs, ascending=False, kind="stable")
    scale = RowScale(model, outcome_name(model, klass), model.loss.link.is_additive)
    titles = dict(zip(model.term_names, model.term_titles, strict=True))
    lines = [
        (
            plain_term(titles.get(term, term), 56),
            gap,
            "".join(
                f"<br>{plain(name, 40)}: {signed(mean, 5)}"
                for name, mean in zip(names, means, strict=True)
            ),
        )
        for term, gap, *means in table[["term", "gap", "first", "second"]].itertuples(index=False)
    ]
    gap = float(table["gap"].sum())
    first, second = (shortened(name, 50) for name in names)
    side = "lower" if gap < 0 else "higher"
    title = f"Why {first} scores {scale.change(gap)[1:]} {side} than {second}, on average"
    return _difference_figure(scale, lines, BY_TERM, table, (names[1], names[0]), title)
