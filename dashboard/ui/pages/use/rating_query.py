"""What the Rating table tab keeps in its address: base levels, and new rates to review."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from dashboard.services.place import url
from dashboard.services.rating import adjusted, rating_run, uploaded
from dashboard.storage import Workspace
from dashboard.ui.components.typed import typed_number
from ebm_engine import EBMError
from ebm_engine.export import Adjustment, RateChange, RatingTable, rating_table
from ebm_engine.model import Model

Query = Mapping[str, str]
NUMBERS = {
    "lowest": "Lowest relativity",
    "highest": "Highest relativity",
    "step": "Round to",
    "rate": "New base rate",
}
KEEP_TOTAL, KEEP_RATE, SET_RATE = "total", "rate", "set"


def base_levels(model: Model, query: Query) -> dict[str, str]:
    """Give the chosen bands, less any that this model lacks, as after choosing another model."""
    found = {}
    with suppress(ValueError, AttributeError):
        for name, band in json.loads(query.get("base", "{}")).items():
            with suppress(EBMError):
                rating_table(model, {name: band})
                found[name] = band
    return found


def table_at(workspace: Workspace, model_id: str, query: Query) -> RatingTable:
    model = workspace.models.model(model_id)
    return rating_table(model, base_levels(model, query))


def adjustment(query: Query) -> Adjustment:
    keep = query.get("keep", KEEP_TOTAL)
    lowest, highest, step = (
        typed_number(NUMBERS[name], query[name]) if query.get(name, "").strip() else None
        for name in ("lowest", "highest", "step")
    )
    rate = typed_number(NUMBERS["rate"], query.get("rate")) if keep == SET_RATE else None
    terms = [query["only"]] if query.get("only") else None
    return Adjustment(lowest, highest, step, terms, rate, keep == KEEP_TOTAL)


def change_at(workspace: Workspace, model_id: str, query: Query) -> RateChange:
    if "run" in query:
        run = rating_run(workspace, model_id, query["run"])
        return uploaded(workspace, run, rebalance=query.get("keep") == KEEP_TOTAL)
    return adjusted(workspace, model_id, table_at(workspace, model_id, query), adjustment(query))


def address(query: Query, **changes: Any) -> str:
    """Make the tab's address with these changes. None and empty text take a value out."""
    return url("use", **{name: value for name, value in {**query, **changes}.items() if value})


def without_review(query: Query) -> dict[str, str]:
    return {
        name: query[name] for name in ("data", "model", "view", "base", "term") if name in query
    }
