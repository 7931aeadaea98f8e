"""Choosing a subcommand, running it, and reporting its errors and warnings."""

import os
import sys
import warnings
from collections.abc import Sequence

from dashboard.cli import (
    band,
    change,
    export,
    inspect,
    judge,
    label,
    predict,
    rating,
    retrain,
    scorecard,
    serve,
    train,
    validate,
    worker,
)
from dashboard.cli.output import Parser, complain, print_in_any_encoding
from ebm_engine import DataWarning, EBMError

_MAKING = (inspect, train, band, retrain, label)
_USING = (predict, judge, change, validate, scorecard, rating, export)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser(prog="ebm", description="Train, read and use Explainable Boosting Machines.")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for module in (serve, worker, *_MAKING, *_USING):
        name = module.__name__.rpartition(".")[2]
        summary = (module.__doc__ or "").partition(": ")[2]
        command = commands.add_parser(name, help=summary, description=summary)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    print_in_any_encoding()
    given = parser.parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", DataWarning)
            warnings.showwarning = lambda message, *_, **__: complain("warning", str(message))
            given.run(given)
    except BrokenPipeError:  # as in `ebm inspect FILE | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except EBMError as error:
        complain("error", str(error))
    except OSError as error:
        complain("error", f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except MemoryError:
        complain("error", "There is not enough memory for this table.")
    except KeyboardInterrupt:
        return 130
    else:
        return 0
    return 1
