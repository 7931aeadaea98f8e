"""ebm band: not yet available."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(given: argparse.Namespace) -> None:
    raise NotImplementedError
