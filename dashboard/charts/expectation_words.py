"""Tables of actual against expected, of lift and of double lift, summed up in plain words."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc, ndtri  # scipy.stats takes ten times as long to load

from dashboard.wording import per_exposure, shortened
from ebm_engine.arrays import Flags
from ebm_engine.evaluation import GROUP_COLUMNS, group_title
from ebm_engine.model import Model, amount_text, class_outcome, outcome_name, size_text
from ebm_engine.text import count, number_text

Line = Mapping[Any, Any]
_FALSE_ALARMS = 0.05
_LONGEST_NAME = 60
_NEGLIGIBLE = 0.0005
_LEAST_ROWS = 5  # in fewer, one unusual row would pass for a fault of the model
_LEAST_LEAD = 2  # bands; a lead of one is common between equally good predictions


def outcome_of(model: Model, klass: int) -> str:
    """Name what is counted or averaged. `klass` is a position in the model's classes."""
    name = outcome_name(model) if model.classes is None else class_outcome(model, klass)
    return shortened(name, _LONGEST_NAME)


def mean_of(model: Model, klass: int) -> str:
    """Name a total over its exposure, as in "mean price" or "share with Churn = Yes"."""
    outcome = outcome_of(model, klass)
    if model.is_survival:
        return f"share seen with {outcome}"
    if model.classes is not None:
        return f"share with {outcome}"
    return f"mean {outcome}{per_exposure(model)}"


def mean_text(model: Model, line: Line, total: str = "actual") -> str:
    return amount_text(model, line[total] / line["exposure"] if line["exposure"] else np.nan, 3)


def _is_judged(table: pd.DataFrame) -> Flags:
    """Mark all lines but a column's groups of very few rows."""
    return np.asarray((table["rows"] >= _LEAST_ROWS) | (GROUP_COLUMNS[0] not in table))


def is_off(table: pd.DataFrame, prediction: str = "expected") -> Flags:
    """Mark the lines whose prediction lies outside the interval of what happened."""
    slack = 1e-9 * table[prediction].abs()
    is_low = table[prediction] + slack < table["actual_lower"]
    is_high = table[prediction] - slack > table["actual_upper"]
    return np.asarray((is_low | is_high) & table.get("should_match", True) & _is_judged(table))


def are_off_beyond_chance(tables: Sequence[pd.DataFrame]) -> bool:
    """Say whether too many lines are off, or any one by more than the worst of so many would be."""
    table = pd.concat(tables)
    table = table[_is_judged(table)]
    stretch = ndtri(_FALSE_ALARMS / 2 / max(len(table), 1)) / ndtri(_FALSE_ALARMS / 2)
    wider = {
        end: table["actual"] + stretch * (table[end] - table["actual"])
        for end in ("actual_lower", "actual_upper")
    }
    return is_beyond_chance(is_off(table)) or bool(is_off(table.assign(**wider)).any())


def is_beyond_chance(off: Flags) -> bool:
    """Say whether more lines are off than their 95% intervals allow for."""
    return bool(bdtrc(off.sum() - 1, len(off), _FALSE_ALARMS) <= _FALSE_ALARMS)


def groups_of(line: Line) -> list[str]:
    return [line[key] for key in GROUP_COLUMNS if key in line]


def group_words(model: Model, names: Sequence[str], groups: Sequence[str]) -> str:
    return " and ".join(
        f"{shortened(model.title(name), _LONGEST_NAME)} is "
        + shortened(group_title(model, name, group), _LONGEST_NAME)
        for name, group in zip(names, groups, strict=True)
    )


def is_relative(model: Model, least_actual: float, least_expected: float) -> bool:
    """Say whether misses read well in percent. A percentage of a percentage does not."""
    return model.classes is None and least_expected > 0 and least_actual >= 0


def miss_words(model: Model, line: Line) -> str:
    """Say how the actual total stands to the expected, as in "12% more" or "3.0 points less"."""
    miss = line["actual"] - line["expected"]
    if not (is_relative(model, line["actual"], line["expected"])):
        size = size_text(model, miss / line["exposure"] if line["exposure"] else miss, 2)
        return f"{size} {'more' if miss >= 0 else 'less'}"
    if line["ratio"] >= 2:
        return f"{number_text(line['ratio'], 2)} times as much"
    if (size := abs(line["ratio"] - 1)) < _NEGLIGIBLE:
        return "almost the same"
    return f"{size:.{0 if size >= 0.095 else 1}%} {'more' if line['ratio'] >= 1 else 'less'}"


def _seen_and_expected(model: Model, klass: int, line: Line) -> str:
    return (
        f"the {mean_of(model, klass)} was {mean_text(model, line)}, against "
        f"{mean_text(model, line, 'expected')} expected"
    )


def total_sentence(model: Model, klass: int, whole: pd.DataFrame) -> str:
    """Sum up the one line of all the rows."""
    line = whole.to_dict("records")[0]
    verdict = "beyond chance" if is_off(whole)[0] else "within chance"
    said = _seen_and_expected(model, klass, line)
    return f"Over all these rows, {said}: {miss_words(model, line)}, which is {verdict}."


def lift_sentence(model: Model, klass: int, lift: pd.DataFrame) -> str:
    lines = lift.to_dict("records")
    low, high = lines[0], lines[-1]
    if len(lines) < 2 or low["from"] == high["to"]:
        return "The model rates all these rows alike, so it tells none apart."
    means = [
        {key: one[key] / one["exposure"] for key in ("actual", "actual_lower", "actual_upper")}
        for one in (low, high)
    ]
    band = {10: "tenth", 5: "fifth", 20: "twentieth"}.get(len(lines), "band")
    said = (
        f"In the {band} of the {'exposure' if model.is_rate else 'rows'} that the model rates "
        f"highest, the {mean_of(model, klass)} was {mean_text(model, high)}. In the lowest {band} "
        f"it was {mean_text(model, low)}"
    )
    reach = np.hypot(
        means[0]["actual_upper"] - means[0]["actual"], means[1]["actual"] - means[1]["actual_lower"]
    )
    if not means[1]["actual"] - means[0]["actual"] > reach:
        return f"{said}. That is too little to show that it tells rows apart."
    if means[0]["actual"] > 0 and (times := means[1]["actual"] / means[0]["actual"]) >= 1.5:
        return f"{said}. That is {number_text(times, 2)} to 1."
    return f"{said}."


def expectation_sentence(
    model: Model, klass: int, table: pd.DataFrame, names: Sequence[str]
) -> str:
    """Say how many groups are off, how many chance would give, and which is the clearest."""
    by = " and ".join(shortened(model.title(name), _LONGEST_NAME) for name in names)
    if not (is_judged := _is_judged(table)).any():
        return f"By {by}, no group has the {_LEAST_ROWS} rows that are needed to judge it."
    said = _groups_sentence(model, klass, table[is_judged], names)
    if thin := int((~is_judged).sum()):
        left_out = f"{count(thin, 'group')} of under {_LEAST_ROWS} rows"
        said += f" That leaves out {left_out}, too few to judge."
    return f"By {by}, {said}"


def _groups_sentence(model: Model, klass: int, table: pd.DataFrame, names: Sequence[str]) -> str:
    off, groups = is_off(table), len(table)
    if not off.any():
        return "what happened is within chance of what was expected in every group."
    misses = table["actual"] - table["expected"]
    reach = table["actual"] - table["actual_lower"].where(misses > 0, table["actual_upper"])
    clearest = table.to_dict("index")[(misses / reach).abs()[off].idxmax()]
    where = group_words(model, names, groups_of(clearest))
    how_many = f"{off.sum():,} of {groups:,} groups"
    verdict = (
        f"{how_many} {'looks' if off.sum() == 1 else 'look'} off, which chance alone can give"
        if not is_beyond_chance(off)
        else f"the model is off in {how_many}, which is more than chance gives"
    )
    return (
        f"{verdict}. The clearest is where {where}: "
        f"{_seen_and_expected(model, klass, clearest)} ({miss_words(model, clearest)})."
    )


def double_lift_sentence(model: Model, table: pd.DataFrame, rival: str) -> str:
    rival = shortened(rival, _LONGEST_NAME)
    if np.allclose(table["expected"], table["other"], rtol=1e-9, atol=0):
        return f"This model and {rival} predict the same for these rows."
    keys = ("expected", "other")
    off = [int(is_off(table, key).sum()) for key in keys]
    misses = [(table["actual"] - table[key]).abs().sum() / table["exposure"].sum() for key in keys]
    verdict = "Neither is clearly nearer to what happened"
    if abs(off[0] - off[1]) >= _LEAST_LEAD and (off[0] < off[1]) == (misses[0] < misses[1]):
        verdict = f"What happened is nearer to {'this model' if off[0] < off[1] else rival}"
    own, theirs = (size_text(model, miss, 2) for miss in misses)
    return (
        f"{verdict}. On average this model misses by {own}{per_exposure(model)}, and {rival} by "
        f"{theirs}. Of the {len(table)} bands, this model is off beyond chance in "
        f"{off[0] or 'none'}, and the other in {off[1] or 'none'}."
    )
