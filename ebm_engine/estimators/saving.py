"""The methods that write a fitted estimator to a file."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike

from numpy.typing import ArrayLike

from ebm_engine.arrays import Label, TableLike
from ebm_engine.errors import ParameterError, warn
from ebm_engine.estimators.rating import WithRatingTable
from ebm_engine.explain import plug_in
from ebm_engine.export import (
    FORMATS,
    PICTURES,
    RATING,
    SCORECARD,
    SCORECARD_SQL,
    TABLE_FORMATS,
    export_model,
)
from ebm_engine.model import (
    WITHOUT_INIT_SCORE,
    at_horizon,
    at_level,
    class_position,
    outdated_remarks,
    write_model,
)
from ebm_engine.text import listing


class Savable(WithRatingTable):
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
        X: TableLike | None = None,
        y: ArrayLike | None = None,
        cutoffs: Iterable[int] | None = None,
        base_levels: Mapping[str, Label] | None = None,
        interval: float | None = None,
        horizon: float | None = None,
    ) -> None:
        """Write the model in a form that predicts without this package, or that people read.

        Parameters
        ----------
        format : str
            "python", "sql", "excel" or "onnx"; "html" for the report; "svg" or "pdf" for the
            gallery of shapes; "scorecard" or "rating" for a workbook; or "scorecard-sql".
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
        X, y, cutoffs : optional
            Rows for the "scorecard" workbook's score ranges, as in `score_ranges`.
        base_levels : dict, optional
            The "rating" workbook's, as in `rating_table`.
        interval : float, optional
            The level of the intervals, for a model that has them: 0.9 by default.
        horizon : float, optional
            For a time to an event, the time at which to give the survival.
        """
        model = at_horizon(self._fitted, horizon)
        model = model if interval is None else at_level(model, interval)
        if horizon is not None and format == "html":
            raise ParameterError("The report's figures are those of the model's own horizon.")
        for remark in outdated_remarks(model):
            warn(remark)
        if format not in (formats := [*FORMATS, "html", *PICTURES, *TABLE_FORMATS]):
            known = listing(formats, len(formats))
            raise ParameterError(f"format must be one of {known}, not {format!r}.")
        has_rows = any(one is not None for one in (X, y, cutoffs))
        if has_rows and (format != SCORECARD or X is None or y is None):
            raise ParameterError("Score ranges need the format 'scorecard', and both X and y.")
        if base_levels is not None and format != RATING:
            raise ParameterError("base_levels needs the format 'rating'.")
        if format in PICTURES:
            plug_in("gallery")(model, path, format, class_position(model, class_label) or 0, shapes)
            return
        if format in (SCORECARD, SCORECARD_SQL):
            self._card()  # for its warnings
        elif model.schema.needs_init_score and format != RATING:
            warn(WITHOUT_INIT_SCORE)
        if format == "html":
            described = model if purpose is None else replace(model, purpose=purpose)
            plug_in("report")(described, path, name)
        else:
            rows = self._known_rows(X, y) if has_rows else None
            export_model(
                model,
                format,
                path,
                table=table,
                dialect=dialect,
                rows=rows,
                cutoffs=cutoffs,
                base_levels=base_levels,
            )
