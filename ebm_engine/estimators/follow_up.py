"""The `y` of a survival model: scikit-survival's structured array, or a frame of two columns."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ebm_engine.data import check_times, follow_up_values, with_event
from ebm_engine.errors import DataError
from ebm_engine.model import Column, ColumnKind, Target, as_frame, temporal_kind
from ebm_engine.text import count, level_name

_HOW = "Say which value is the event, with event_value=."


def _two_columns(y: Any, rows: int, known: Target | None) -> tuple[pd.Series, pd.Series]:
    """Give the events and the times. They come in that order, unless names or values say not."""
    if getattr(getattr(y, "dtype", None), "names", None):
        frame = pd.DataFrame(np.asarray(y).reshape(-1))
    else:
        frame = as_frame(y)[0] if np.ndim(y) == 2 else pd.DataFrame()
    if frame.shape[1] != 2:
        raise DataError(
            "y must be a structured array of (event, time), as in scikit-survival, or a frame of "
            "those two columns."
        )
    if len(frame) != rows:
        raise DataError(f"X has {count(rows, 'row')}, but y has {len(frame):,}.")
    events, times = (
        cells.rename(str(name)) for name, cells in frame.reset_index(drop=True).items()
    )
    if known and {events.name, times.name} == {column.name for column in known.columns}:
        return (times, events) if events.name == known.name else (events, times)
    is_reversed = events.nunique() > 2 and set(times.dropna().unique()) <= {0, 1}
    return (times, events) if is_reversed else (events, times)


def signed_target(
    y: Any, rows: int, known: Target | None = None, event_value: Any = None
) -> tuple[pd.Series, Target]:
    """Give the signed times and their description. In a fit, no `known` one is there yet."""
    events, times = _two_columns(y, rows, known)
    check_times(times, name := str(times.name))
    time = Column(name, ColumnKind(temporal_kind(times) or ColumnKind.NUMBER))
    if time.kind == ColumnKind.DATE:
        raise DataError(f"The time {name!r} holds dates. Give how long each row was followed.")
    if known and known.column and time.kind != known.column.kind == ColumnKind.NUMBER:
        raise DataError(f"The time {name!r} holds durations, and the model learned from numbers.")
    event, is_flag = Column(str(events.name), ColumnKind.CATEGORY), types.is_bool_dtype(events)
    chosen = None if event_value is None or is_flag else level_name(event_value)
    target = known or with_event(Target(time), event, events, chosen, _HOW)
    # Outside the model's own column, True is the event whichever value was chosen there.
    is_own = target.event is not None and target.event.name == event.name
    meant = (
        target
        if is_own or not is_flag
        else replace(target, event_level="True", censored_level=None)
    )
    return pd.Series(follow_up_values(meant, times, events), name=name), target


def refuse_unknown_times(signed: pd.Series) -> None:
    if wrong := int(signed.isna().sum()):
        raise DataError(f"y lacks a finite time or a known event in {count(wrong, 'row')}.")
