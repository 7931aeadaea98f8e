"""ebm export: write a saved model as code, a workbook, a graph, a report or a gallery."""

import argparse
from pathlib import Path

from dashboard.cli.output import complain, printable
from dashboard.cli.reading import check_destination
from ebm_engine import ParameterError
from ebm_engine.export import DIALECTS, FORMATS, PICTURES, export_model
from ebm_engine.model import WITHOUT_INIT_SCORE, class_position, read_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a model file")
    parser.add_argument("--format", required=True, choices=[*FORMATS, "html", *PICTURES])
    parser.add_argument("--out", type=Path, required=True, help="the file to write")
    sql = parser.add_argument_group("for --format sql")
    sql.add_argument("--table", help="the table or view to score (default: data)")
    sql.add_argument("--dialect", choices=DIALECTS, help="the database (default: sqlite)")
    gallery = parser.add_argument_group("for --format svg or pdf, the gallery of shapes")
    gallery.add_argument("--shapes", type=int, metavar="N", help="how many (default: 6)")
    gallery.add_argument("--class-label", metavar="CLASS", help="one of three or more classes")


def run(given: argparse.Namespace) -> None:
    options = {
        name: value for name in ("table", "dialect") if (value := getattr(given, name)) is not None
    }
    if options and given.format != "sql":
        raise ParameterError(f"--{next(iter(options))} needs --format sql.")
    if (given.shapes, given.class_label) != (None, None) and given.format not in PICTURES:
        raise ParameterError("--shapes and --class-label need --format svg or pdf.")
    check_destination(given.out, given.model)
    model = read_model(given.model)
    if model.schema.needs_init_score and given.format not in PICTURES:
        complain("warning", WITHOUT_INIT_SCORE)
    if given.format == "html":
        from dashboard.charts.report import write_report  # the other formats need no charts

        write_report(model, given.out, given.model.stem)
    elif given.format in PICTURES:
        from dashboard.charts.gallery.paper import write_gallery

        klass = class_position(model, given.class_label) or 0
        write_gallery(model, given.out, given.format, klass, given.shapes)
    else:
        export_model(model, given.format, given.out, **options)
    print(f"Wrote {printable(str(given.out))}.")
