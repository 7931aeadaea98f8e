"""Choosing a subcommand, running it, and reporting its errors and warnings."""

import gc
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from dashboard.cli.garbage import not_collecting
from dashboard.cli.output import Parser, complain, print_in_any_encoding
from ebm_engine import DataWarning, EBMError

# Each is a module here. Only the one that is asked for is loaded, so that help comes at once.
_COMMANDS = {
    "serve": "run the dashboard.",
    "worker": "run a team server's background jobs.",
    "inspect": "show how a file is read.",
    "train": "train on a file, and measure on a fifth of its rows.",
    "band": "cut a model's features into a few bands, and fit the scores again.",
    "retrain": "train a model again on a newer file, with its choices and edits.",
    "label": "give a saved model display names, units, labels for codes, and groups.",
    "predict": "score a file with a saved model.",
    "judge": "set what happened in a file against what a model expected.",
    "change": "say why the mean prediction differs between two files, periods or groups.",
    "validate": "write the report that a reviewer signs, and one page for a manager.",
    "scorecard": "show a model's points, and what each cut-off would approve in a file.",
    "rating": "show a model's relativities, cap and round them, or take them from a workbook.",
    "export": "write a saved model as code, a workbook, a graph, a report or a gallery.",
}


def _load(command: str) -> ModuleType:
    """Imports make many objects and no garbage, so collecting it would only slow them."""
    with not_collecting():
        return import_module(f"{__package__}.{command}")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser(prog="ebm", description="Train, read and use Explainable Boosting Machines.")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    is_own_process, arguments = arguments is None, sys.argv[1:] if arguments is None else arguments
    asked = next((word for word in arguments if not word.startswith("-")), None)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == asked:
            module = _load(name)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    if is_own_process:
        gc.freeze()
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
