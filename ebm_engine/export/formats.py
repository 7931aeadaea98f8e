"""A model as a file that predicts without this package."""

from collections.abc import Iterable, Mapping
from os import PathLike

from ebm_engine.arrays import Label
from ebm_engine.data import Rows
from ebm_engine.errors import ParameterError
from ebm_engine.export.points.card import points_card
from ebm_engine.export.points.query import points_query
from ebm_engine.export.points.ranges import Applicants
from ebm_engine.export.python import python_module
from ebm_engine.export.rating.table import rating_table
from ebm_engine.export.scorecard import Scorecard, make_scorecard
from ebm_engine.export.sql import sql_query
from ebm_engine.export.sql.dialects import DIALECT_BY_NAME
from ebm_engine.files import replacing
from ebm_engine.model import Model
from ebm_engine.text import listing

FORMATS = {"python": ".py", "sql": ".sql", "excel": ".xlsx", "onnx": ".onnx"}
SCORECARD, SCORECARD_SQL, RATING = "scorecard", "scorecard-sql", "rating"
TABLE_FORMATS = {SCORECARD: ".xlsx", SCORECARD_SQL: ".sql", RATING: ".xlsx"}  # for some models
PICTURES = ("svg", "pdf")  # of the gallery, which the charts' plug-in draws
DIALECTS = tuple(DIALECT_BY_NAME)


def export_model(
    model: Model,
    format: str,
    path: str | PathLike[str],
    *,
    table: str = "data",
    dialect: str = "sqlite",
    rows: Rows | None = None,
    cutoffs: Iterable[int] | None = None,
    base_levels: Mapping[str, Label] | None = None,
) -> None:
    """Write the model to `path` in one of the export formats.

    `table` and `dialect` are for SQL, `rows` and `cutoffs` for a scorecard's score ranges, and
    `base_levels` for a rating table. An EBMError names any limit that the model exceeds.
    """
    formats = (*FORMATS, *TABLE_FORMATS)
    for name, given, known in (("format", format, formats), ("dialect", dialect, DIALECTS)):
        if given not in known:
            raise ParameterError(
                f"{name} must be one of {listing(known, len(known))}, not {given!r}."
            )
    if format == SCORECARD:
        from ebm_engine.export.points.workbook import points_workbook

        card = points_card(model)
        content = points_workbook(
            card, None if rows is None else Applicants.of(card, rows), cutoffs
        )
    elif format == SCORECARD_SQL:
        content = points_query(points_card(model), table, DIALECT_BY_NAME[dialect]).encode()
    elif format == RATING:
        from ebm_engine.export.rating.workbook import rating_workbook

        content = rating_workbook(rating_table(model, base_levels))
    else:
        content = _content(make_scorecard(model), format, table, dialect)
    with replacing(path) as draft:
        draft.write_bytes(content)


def _content(card: Scorecard, format: str, table: str, dialect: str) -> bytes:
    if format == "python":
        return python_module(card).encode()
    if format == "sql":
        return sql_query(card, table, DIALECT_BY_NAME[dialect]).encode()
    # The other two load a library, which only those who ask for them should wait for.
    if format == "excel":
        from ebm_engine.export.excel import excel_workbook

        return excel_workbook(card)
    from ebm_engine.export.onnx import onnx_model

    return onnx_model(card)
