"""The validation report and its page for a manager, from one set of checks."""

from dashboard.charts.validation.checks import checks_of, conclusion, finding_state, is_open
from dashboard.charts.validation.status import CONCERN, NO_CONCERN, Check
from dashboard.charts.validation.writer import write_validation

__all__ = [
    "CONCERN",
    "NO_CONCERN",
    "Check",
    "checks_of",
    "conclusion",
    "finding_state",
    "is_open",
    "write_validation",
]
