"""ebm export: write a saved model as code, a workbook, a graph, a report or a gallery."""

import argparse
from pathlib import Path

from dashboard.cli.garbage import not_collecting
from dashboard.cli.output import complain, printable
from dashboard.cli.output_flags import add_output_flags
from dashboard.cli.reading import add_reading_flags, check_destination
from dashboard.cli.table_flags import (
    add_base_flag,
    add_scale_flags,
    given_scale_flags,
    known_rows,
    scaled,
)
from ebm_engine import ParameterError
from ebm_engine.export import (
    DIALECTS,
    FORMATS,
    PICTURES,
    RATING,
    SCORECARD,
    SCORECARD_SQL,
    TABLE_FORMATS,
    export_model,
    points_card,
)
from ebm_engine.model import (
    WITHOUT_INIT_SCORE,
    at_horizon,
    at_level,
    class_position,
    outdated_remarks,
    read_model,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a model file")
    parser.add_argument(
        "--format", required=True, choices=[*FORMATS, "html", *PICTURES, *TABLE_FORMATS]
    )
    parser.add_argument("--out", type=Path, required=True, help="the file to write")
    add_output_flags(parser, "for a model with intervals (default: 0.9)")
    sql = parser.add_argument_group("for --format sql or scorecard-sql")
    sql.add_argument("--table", help="the table or view to score (default: data)")
    sql.add_argument("--dialect", choices=DIALECTS, help="the database (default: sqlite)")
    gallery = parser.add_argument_group("for --format svg or pdf, the gallery of shapes")
    gallery.add_argument("--shapes", type=int, metavar="N", help="how many (default: 6)")
    gallery.add_argument("--class-label", metavar="CLASS", help="one of three or more classes")
    card = parser.add_argument_group("for a scorecard (by default on the model's own scale)")
    add_scale_flags(card)
    card.add_argument(
        "--cutoffs", nargs="+", type=int, metavar="POINTS", help="those of the score ranges"
    )
    add_base_flag(parser.add_argument_group("for --format rating"))
    add_reading_flags(parser, optional="rows with a known outcome, for a scorecard's score ranges")


def _check_table_flags(given: argparse.Namespace) -> None:
    if (flags := given_scale_flags(given)) and given.format not in (SCORECARD, SCORECARD_SQL):
        raise ParameterError(f"{flags[0]} needs --format scorecard or scorecard-sql.")
    if (given.file or given.cutoffs) and not (given.file and given.format == SCORECARD):
        raise ParameterError("Score ranges need --format scorecard, and a file after the model.")
    if given.base_level and given.format != RATING:
        raise ParameterError("--base-level needs --format rating.")


def run(given: argparse.Namespace) -> None:
    options = {
        name: value for name in ("table", "dialect") if (value := getattr(given, name)) is not None
    }
    if options and given.format not in ("sql", SCORECARD_SQL):
        raise ParameterError(f"--{next(iter(options))} needs --format sql.")
    if (given.shapes, given.class_label) != (None, None) and given.format not in PICTURES:
        raise ParameterError("--shapes and --class-label need --format svg or pdf.")
    _check_table_flags(given)
    check_destination(given.out, *filter(None, [given.model, given.file]))
    with not_collecting():
        model = at_horizon(read_model(given.model), given.horizon)
    if given.horizon is not None and given.format == "html":
        raise ParameterError("The report's figures are those of the model's own horizon.")
    for remark in outdated_remarks(model):
        complain("warning", remark)
    model = model if given.interval is None else at_level(model, given.interval)
    if given.format in (SCORECARD, SCORECARD_SQL):
        model = scaled(model, given)
        for doubt in points_card(model).doubts:
            complain("warning", doubt)
        options |= {"rows": given.file and known_rows(model, given), "cutoffs": given.cutoffs}
    elif given.format == RATING:
        options["base_levels"] = dict(given.base_level)
    elif model.schema.needs_init_score and given.format not in PICTURES:
        complain("warning", WITHOUT_INIT_SCORE)
    if given.format == "html":
        with not_collecting():
            from dashboard.charts.report import write_report  # the other formats need no charts

            write_report(model, given.out, given.model.stem)
    elif given.format in PICTURES:
        from dashboard.charts.gallery.paper import write_gallery

        klass = class_position(model, given.class_label) or 0
        write_gallery(model, given.out, given.format, klass, given.shapes)
    else:
        export_model(model, given.format, given.out, **options)
    print(f"Wrote {printable(str(given.out))}.")
