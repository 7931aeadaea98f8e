"""Refusals that need no fit, so that a form can give them before a run starts."""

import numpy as np
import pandas as pd

from ebm_engine.data import Rows, group_codes
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.model import MAX_BINS, ColumnKind, Loss
from ebm_engine.text import listing
from ebm_engine.training.bags import validation_share
from ebm_engine.training.binning import check_level_count
from ebm_engine.training.plan import Plan, plan_terms
from ebm_engine.training.settings import TrainingSettings


def check_training(rows: Rows, settings: TrainingSettings, loss: Loss) -> None:
    """Refuse what `train` would, for rows whose schema knows their columns' kinds."""
    plan = plan_terms(list(rows.features.columns), settings, loss.classifies)
    check_classes_present(rows)
    check_monotone_target(rows, plan)
    loss.scaling(rows.target)
    validation_share(settings.validation_size, len(rows))
    if rows.groups is not None:
        group_codes(pd.Series(rows.groups))
    for (name, cells), declared, direction, smoothness in zip(
        rows.features.items(), plan.types, plan.directions, plan.smoothness, strict=True
    ):
        column = rows.schema.column_by_name.get(str(name))
        if declared is None and column and column.kind == ColumnKind.CATEGORY:
            if (direction or smoothness) and not column.order:
                raise not_ordered(column.name, bool(direction))
            if len(cells) >= MAX_BINS:
                check_level_count(column.name, cells.nunique())


def check_classes_present(rows: Rows) -> None:
    if rows.classes is not None and (absent := np.delete(rows.classes, rows.codes).tolist()):
        raise DataError(
            f"No training row has {rows.name or 'y'} = {listing(absent)}. Choose another test "
            "split, group that level with others, or leave its rows out."
        )


def check_monotone_target(rows: Rows, plan: Plan) -> None:
    if rows.classes is not None and len(rows.classes) > 2 and any(plan.directions):
        raise ParameterError(
            "monotone_constraints need a regression or a two-class target, but "
            f"{rows.name or 'y'!r} has {len(rows.classes)} classes."
        )


def not_ordered(name: str, is_monotone: bool) -> ParameterError:
    asked = "monotone" if is_monotone else "smooth"
    return ParameterError(
        f"{name!r} cannot be {asked}, as its levels have no order. Give it one first."
    )
