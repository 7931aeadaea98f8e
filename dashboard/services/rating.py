"""A stored model's rating table: the change that an address asks for, and saving it."""

from dashboard.services.drafts import add_version, checked_note
from dashboard.services.scored_rows import ScoredRows
from dashboard.services.shown import has_rows
from dashboard.storage import Workspace, WorkspaceError
from dashboard.storage.records import RatingRun
from dashboard.storage.results import RatingResult
from ebm_engine.editing import drafted
from ebm_engine.export import Adjustment, Portfolio, RateChange, RatingTable
from ebm_engine.model import Model
from ebm_engine.studies import TEST, TRAINING


def stored_portfolio(workspace: Workspace, model_id: str) -> Portfolio | None:
    """Give the training and test rows, if they are still here."""
    if not has_rows(workspace, model_id):
        return None
    scored = ScoredRows.of(workspace, model_id)
    rows = scored.known(TRAINING, TEST)
    return Portfolio.of(scored.model, rows.features, rows.weights, rows.offset)


def adjusted(
    workspace: Workspace, model_id: str, table: RatingTable, wanted: Adjustment
) -> RateChange:
    portfolio = stored_portfolio(workspace, model_id)
    return RateChange(table, wanted.applied(table, portfolio), portfolio)


def rating_run(workspace: Workspace, model_id: str, run_id: str) -> RatingRun:
    if (run := workspace.runs.get_as(run_id, RatingRun)).model != model_id:
        raise WorkspaceError("This workbook was uploaded for another model.")
    return run


def uploaded(workspace: Workspace, run: RatingRun, *, rebalance: bool) -> RateChange:
    result = workspace.runs.status(run.id).result
    if not (isinstance(result, RatingResult) and result.entries):
        raise WorkspaceError(f"{run.subject} has not been read.")
    model, portfolio = workspace.models.model(run.model), stored_portfolio(workspace, run.model)
    return result.entries.change(model, portfolio, rebalance=rebalance)


def save_rates(workspace: Workspace, model_id: str, change: RateChange, note: str | None) -> str:
    """Add the new version, and give its id."""
    if change.is_empty:
        raise WorkspaceError("That would change nothing, so no version was saved.")
    why, (edits, changes) = checked_note(note), change.edits()

    def rerated(model: Model) -> Model:
        return drafted(model, edits, changes).saved(why)

    bags = workspace.models.bags(model_id).changed(rerated) if change.portfolio else None
    return add_version(workspace, model_id, rerated(change.before.model), bags)
