"""The methods that write a fitted estimator to a file."""

from dataclasses import replace
from os import PathLike

from ebm_engine.arrays import Label
from ebm_engine.errors import ParameterError, warn
from ebm_engine.estimators.presenting import Presentable
from ebm_engine.explain import plug_in
from ebm_engine.export import FORMATS, PICTURES, export_model
from ebm_engine.model import WITHOUT_INIT_SCORE, class_position, write_model
from ebm_engine.text import listing


class Savable(Presentable):
    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as versioned JSON, for `load_model`. Its bins can reveal single rows.

        Parameters
        ----------
        path : str or path-like
            The file to write.
        """
        write_model(self._fitted, path)

    def export(
        self,
        format: str,
        path: str | PathLike[str],
        *,
        table: str = "data",
        dialect: str = "sqlite",
        purpose: str | None = None,
        name: str | None = None,
        shapes: int | None = None,
        class_label: Label | None = None,
    ) -> None:
        """Write the model in a form that predicts without this package, or that people read.

        Parameters
        ----------
        format : {"python", "sql", "excel", "onnx", "html", "svg", "pdf"}
            The kind of file. "html" is the report, and the last two are the gallery of shapes.
        path : str or path-like
            The file to write.
        table : str, default="data"
            The table that SQL selects from.
        dialect : {"sqlite", "duckdb", "postgresql"}, default="sqlite"
            The database that SQL is for.
        purpose : str, optional
            The text that opens the HTML report.
        name : str, optional
            The model's name in the HTML report.
        shapes : int, optional
            How many of the most important shapes the gallery has: six by default, and at most 30.
        class_label : label, optional
            The gallery's class, of three or more; the first by default.
        """
        model = self._fitted
        if format not in (formats := [*FORMATS, "html", *PICTURES]):
            raise ParameterError(f"format must be one of {listing(formats)}, not {format!r}.")
        if format in PICTURES:
            plug_in("gallery")(model, path, format, class_position(model, class_label) or 0, shapes)
            return
        if model.schema.needs_init_score:
            warn(WITHOUT_INIT_SCORE)
        if format == "html":
            described = model if purpose is None else replace(model, purpose=purpose)
            plug_in("report")(described, path, name)
        else:
            export_model(model, format, path, table=table, dialect=dialect)
