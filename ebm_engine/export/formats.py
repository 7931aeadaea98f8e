"""A model as a file that predicts without this package."""

from os import PathLike

from ebm_engine.errors import ParameterError
from ebm_engine.export.python import python_module
from ebm_engine.export.scorecard import Scorecard, make_scorecard
from ebm_engine.export.sql import sql_query
from ebm_engine.export.sql.dialects import DIALECT_BY_NAME
from ebm_engine.files import replacing
from ebm_engine.model import Model
from ebm_engine.text import listing

FORMATS = {"python": ".py", "sql": ".sql", "excel": ".xlsx", "onnx": ".onnx"}
PICTURES = ("svg", "pdf")  # of the gallery, which the charts' plug-in draws
DIALECTS = tuple(DIALECT_BY_NAME)


def export_model(
    model: Model,
    format: str,
    path: str | PathLike[str],
    *,
    table: str = "data",
    dialect: str = "sqlite",
) -> None:
    """Write the model to `path` in one of the export formats.

    `table` and `dialect` are for SQL. An EBMError names any limit that the model exceeds.
    """
    for name, given, known in (("format", format, tuple(FORMATS)), ("dialect", dialect, DIALECTS)):
        if given not in known:
            raise ParameterError(f"{name} must be one of {listing(known)}, not {given!r}.")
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
