"""Where the user is. All of it is in the URL, so reload, Back and a pasted link work."""

from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode, urlsplit

from dashboard.storage import Workspace
from dashboard.storage.runs import SCORE, TRAIN
from dashboard.storage.shelf import Item


def url(page: str, **query: object) -> str:
    """Relative, so that it holds under any URL prefix."""
    given = {name: value for name, value in query.items() if value is not None}
    return f"{page}?{urlencode(given)}" if given else page


def with_query(address: str, **query: object) -> str:
    """The URL with these values in place of its own, except where they are None."""
    given = {name: value for name, value in query.items() if value is not None}
    return url(page_of(address), **dict(parse_qsl(urlsplit(address).query)) | given)


@dataclass(frozen=True)
class Place:
    page: str
    data: Item | None = None
    model: Item | None = None
    query: dict[str, str] = field(default_factory=dict)

    @property
    def ids(self) -> dict[str, str | None]:
        items = {"data": self.data, "model": self.model}
        return {name: item.id if item else None for name, item in items.items()}

    @property
    def context(self) -> dict[str, str | None]:
        """What a page's callbacks are about: the ids, and any run whose scored rows are open."""
        return self.ids | {name: self.query[name] for name in ("scored",) if name in self.query}

    def link(self, page: str, **query: object) -> str:
        return url(page, **{**self.ids, **query})


def page_of(address: str) -> str:
    return urlsplit(address).path.rpartition("/")[2] or "data"


def resolve(workspace: Workspace, address: str) -> Place:
    """What the URL leaves out is the newest data set, and its newest model."""
    query = dict(parse_qsl(urlsplit(address).query))
    datasets = [item for item in workspace.datasets.items() if not item.damage]
    if "model" in query:
        model: Item | None = workspace.models.get(query["model"])
        data = next((item for item in datasets if model and item.id == model.facts["data"]), None)
    else:
        data = (
            workspace.datasets.get(query["data"]) if "data" in query else next(iter(datasets), None)
        )
        models = (item for item in workspace.models.items() if not item.damage)
        model = next(
            (item for item in models if data is None or item.facts["data"] == data.id), None
        )
    return Place(page_of(address), data, model, query)


def run_address(run: Item) -> str:
    if run.facts["kind"] == TRAIN:
        return url("train", data=run.facts["data"], run=run.id)
    page = "use" if run.facts["kind"] == SCORE else "compare"
    return url(page, model=run.facts["about"], view=run.facts["kind"], run=run.id)
