"""ebm inspect: show how a file is read."""

import argparse

from dashboard.cli.output import print_table, printable
from dashboard.cli.reading import add_reading_flags, reading_options
from dashboard.wording import shortened
from ebm_engine.data import profile_table, read_with, reading_of

add_arguments = add_reading_flags
_LONGEST_SUMMARY = 60  # long levels, such as addresses, would wrap every line


def run(given: argparse.Namespace) -> None:
    table = read_with(given.file, reading_options(given))
    rows, columns = table.frame.shape
    print(f"{rows:,} rows, {columns:,} columns. {printable(reading_of(table).form.describe())}\n")
    lines = [
        (
            one.name,
            one.type,
            f"{one.missing:,}",
            f"{one.distinct:,}",
            shortened(one.summary, _LONGEST_SUMMARY),
        )
        for one in profile_table(table)
    ]
    print_table([("Column", "Type", "Missing", "Distinct", "Values"), *lines])
    if table.notes:
        print("\nNotes")
    for note in table.notes:
        print(f"{'?' if note in table.doubts else '-'} {printable(note)}")
