"""A pytest plugin that says which tests were left out and why, and can forbid leaving any out."""

from collections import Counter

import pytest


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is left out")


def _reasons(config):
    skipped = config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped", ())
    return Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)


def pytest_sessionfinish(session):
    config = session.config
    if config.getoption("--no-skips") and not hasattr(config, "workerinput") and _reasons(config):
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter, config):
    if reasons := _reasons(config):
        title = "left out, which --no-skips forbids" if config.option.no_skips else "left out"
        terminalreporter.section(title, yellow=True)
        for reason, count in reasons.most_common():
            terminalreporter.line(f"{count} test{'s' * (count > 1)}: {reason}")
