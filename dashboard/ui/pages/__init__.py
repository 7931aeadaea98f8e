"""The pages. Each module has `layout(workspace, place)` and `register(app, workspace)`."""

from dataclasses import dataclass
from types import ModuleType

from dashboard.ui.pages import (
    compare,
    data,
    features,
    jobs,
    pairs,
    performance,
    rows,
    stored,
    summary,
    train,
    use,
)


@dataclass(frozen=True)
class Page:
    """`without_edits` says what the page leaves unsaved edits out of."""

    title: str
    question: str
    module: ModuleType
    needs_model: bool = True
    without_edits: str | None = None


_SHOWS_SAVED = "This page shows it as it was saved."

PAGES = {
    "data": Page("Data", "What did I upload, and was it read correctly?", data, needs_model=False),
    "train": Page("Train", "What am I predicting, and how is it going?", train, needs_model=False),
    "summary": Page(
        "Summary",
        "How good is the model, what drives it, and what should worry me?",
        summary,
        without_edits=_SHOWS_SAVED,
    ),
    "features": Page("Features", "How does each feature move the prediction?", features),
    "pairs": Page("Pairs", "Which features act together, and how?", pairs),
    "rows": Page(
        "Rows",
        "Why did this row get its prediction, and what would change it?",
        rows,
        without_edits=_SHOWS_SAVED,
    ),
    "performance": Page(
        "Performance", "Where is it right and wrong?", performance, without_edits=_SHOWS_SAVED
    ),
    "compare": Page(
        "Compare",
        "What do I lose against a black box, or my other models?",
        compare,
        without_edits=_SHOWS_SAVED,
    ),
    "use": Page(
        "Use",
        "How do I score new data and hand the model over?",
        use,
        needs_model=False,
        without_edits="Scored files, HTTP answers, a refit, the report and every export "
        "use it as it was saved.",
    ),
    "jobs": Page("Jobs", "What is running, and what is waiting?", jobs, needs_model=False),
    "workspace": Page("Workspace", "What is stored here?", stored, needs_model=False),
}
