"""The result of one check, and why one could not be made."""

from typing import NamedTuple

from ebm_engine.studies import Evidence

NO_CONCERN, CONCERN, NOT_ASSESSED = "no concern", "concern", "not assessed"


class Check(NamedTuple):
    """A Check says what was `found` for a reviewer, and again in `plain` words for a manager."""

    area: str
    status: str
    found: str
    plain: str


def why_no_test(evidence: Evidence) -> tuple[str, str]:
    """Say why there are no test rows, for a reviewer and for a manager."""
    recorded = evidence.model.test_metrics
    if recorded and recorded.before_refit:
        return (
            "The model was refitted on all rows, so no honest test rows are left.",
            "It learned from all the rows, so none was left to test it on.",
        )
    if evidence.training:
        return "No rows were held out of training.", "No rows were set aside to test it on."
    return (
        "The model came without its rows, so nothing could be measured.",
        "There were no data to test it on.",
    )
