"""The `ebm` command."""

from dashboard.cli.command import main

__all__ = ["main"]
