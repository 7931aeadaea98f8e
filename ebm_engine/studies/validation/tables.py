"""From a user's tables to a model's training and test rows."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ebm_engine.data import (
    LeftOut,
    Rows,
    Source,
    profile_table,
)
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.evaluation import (
    JudgedFile,
    has_target,
)
from ebm_engine.model import Model, ReadOptions, class_names, table_hash
from ebm_engine.scoring import read_like
from ebm_engine.studies.experiment import split_rows
from ebm_engine.studies.validation.evidence import (
    Evidence,
    Origin,
    Sample,
    evidence_by_roles,
    file_hash,
)
from ebm_engine.text import listing
from ebm_engine.training import TrainingSettings


def evidence_of_tables(
    model: Model,
    settings: TrainingSettings,
    data: Source | Sample | None,
    test: Source | Sample | None,
    test_argument: str,
) -> Evidence:
    """Split the `data` again if it is the table of a model with a recipe, or else take it whole.

    The `test` rows take the place of any that were held out. Messages call them `test_argument`.
    """

    def whole(given: Source | Sample | None) -> Sample | None:
        return given if isinstance(given, Sample | None) else _whole_sample(model, given)

    if model.recipe and model.schema.training_file and not isinstance(data, Sample | None):
        found = _split_again(model, data, settings)
        return found if test is None else replace(found, test=whole(test))
    if data is not None and test is None:
        why = (
            "Rows that are given as (X, y) are not split"
            if model.recipe
            else ("This model was fitted in Python, so it does not know which rows were held out")
        )
        raise ParameterError(
            f"{why}. Give its training rows, and its test rows as {test_argument}."
        )
    return Evidence(model, whole(data), whole(test))


def _split_again(model: Model, source: Source, settings: TrainingSettings) -> Evidence:
    """Read the training table and split it again, as training did."""
    recipe, file = model.recipe, model.schema.training_file
    assert recipe and file
    table = read_like(model, recipe, source, replace(file.options, columns={}, leave_out=()))
    frame = table.frame
    rows, usable, test, left_out = split_rows(frame, recipe, settings, file)
    if class_names(replace(model, classes=rows.classes)) != class_names(model):
        raise DataError(
            f"This is not the model's training table: the classes of {recipe.target!r} are not "
            f"{listing(class_names(model))}."
        )
    if model.test_metrics and model.test_metrics.before_refit:
        test[:] = False
    reasons = {one.name: one.reason for one in profile_table(table) if one.reason}
    origin = replace(
        origin_of(source, frame, left_out),
        table_hash=table_hash(frame),
        notes=table.notes,
        reasons=reasons,
    )
    return evidence_by_roles(model, rows, frame, origin, usable & ~test, test)


def origin_of(source: object, table: pd.DataFrame, left_out: Mapping[str, int]) -> Origin:
    origin = Origin(len(table), list(table.columns), left_out=left_out)
    if not isinstance(source, Path):
        return origin
    return replace(origin, name=source.name, sha256=file_hash(source))


def _whole_sample(model: Model, source: Source) -> Sample:
    """Read a table as for scoring, and take all its rows that can be measured."""
    file = JudgedFile(model, source, ReadOptions())
    if not has_target(model, file.frame):
        absent = [one.name for one in model.schema.target.columns if one.name not in file.frame]
        wanted = listing(absent) or "a named target"
        raise DataError(f"Validation needs what happened, and the table lacks {wanted}.")
    file.warn_of_doubts()
    frame, left_out = file.frame, LeftOut()
    features = frame.reindex(columns=[feature.name for feature in model.features])
    rows = Rows(
        features, model.schema, file.values, model.classes, file.weights, file.outputs.offset
    )
    usable = left_out.usable(rows, frame[model.target_name])
    if not usable.any():
        raise DataError(" ".join(["No row can be used.", *left_out.sentences(model)]))
    faults = dict(left_out.faults)
    if unknown := left_out.unknown_levels.total():
        faults["with a target that the model does not know"] = unknown
    table = pd.DataFrame({name: file.column(name) for name in file.names})
    return Sample(model, rows.take(usable), table[usable], origin_of(source, table, faults))
