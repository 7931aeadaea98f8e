"""Where the user is. All of it is in the URL, so reload, Back and a pasted link work."""

from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode, urlsplit

from dashboard.storage import Workspace
from dashboard.storage.records import (
    DatasetRecord,
    ImportRun,
    ModelRecord,
    RatingRun,
    ReadRun,
    Record,
    RunRecord,
    ScoreRun,
    TrainRun,
)


def url(page: str, **query: object) -> str:
    """Make a relative URL, which holds under any URL prefix."""
    given = {name: value for name, value in query.items() if value is not None}
    return f"{page}?{urlencode(given)}" if given else page


def with_query(address: str, **query: object) -> str:
    """Put these values in place of the URL's own, except where they are None."""
    given = {name: value for name, value in query.items() if value is not None}
    return url(page_of(address), **dict(parse_qsl(urlsplit(address).query)) | given)


def without(address: str, item_id: str) -> str:
    """Take the id of a deleted item out of the URL."""
    query = parse_qsl(urlsplit(address).query)
    return url(page_of(address), **{name: value for name, value in query if value != item_id})


@dataclass(frozen=True)
class Place:
    """A `visit` lasts through a reload and Back, and a link starts a new one."""

    page: str
    data: DatasetRecord | None = None
    model: ModelRecord | None = None
    query: dict[str, str] = field(default_factory=dict)
    visit: str | None = None

    @property
    def ids(self) -> dict[str, str | None]:
        items: dict[str, Record | None] = {"data": self.data, "model": self.model}
        return {name: item.id if item else None for name, item in items.items()}

    @property
    def context(self) -> dict[str, str | None]:
        """Give a page's callbacks the ids, any run whose scored rows are open, and any time."""
        return self.ids | {
            name: self.query[name] for name in ("scored", "at") if name in self.query
        }

    def link(self, page: str, **query: object) -> str:
        return url(page, **{**self.ids, **query})


def page_of(address: str) -> str:
    return urlsplit(address).path.rpartition("/")[2] or "data"


def resolve(workspace: Workspace, address: str) -> Place:
    """What the URL leaves out is the newest data set, and its newest model."""
    query = dict(parse_qsl(urlsplit(address).query))
    datasets = workspace.datasets.items()
    if "model" in query:
        model: ModelRecord | None = workspace.models.get(query["model"])
        data = next((item for item in datasets if model and item.id == model.data), None)
    else:
        data = (
            workspace.datasets.get(query["data"]) if "data" in query else next(iter(datasets), None)
        )
        models = workspace.models.items()
        model = next((item for item in models if data is None or item.data == data.id), None)
    return Place(page_of(address), data, model, query)


def run_address(run: RunRecord) -> str:
    if isinstance(run, TrainRun):
        return url("train", data=run.data, run=run.id)
    if isinstance(run, ReadRun):
        return url("data", data=run.data)
    if isinstance(run, ImportRun):
        return url("use", view="import", run=run.id)
    page = "use" if isinstance(run, ScoreRun | RatingRun) else "compare"
    return url(page, model=run.model, view=run.kind, run=run.id)
