"""The flags that choose an interval's level, or the time of a survival model's risks."""

import argparse


def add_output_flags(parser: argparse.ArgumentParser, about_interval: str) -> None:
    parser.add_argument("--interval", type=float, metavar="LEVEL", help=about_interval)
    parser.add_argument(
        "--horizon", type=float, metavar="TIME", help="for survival, in place of the model's own"
    )
