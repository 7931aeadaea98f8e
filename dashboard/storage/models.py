"""Models, each with its verdict on every row of its data and the history of its training."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from dashboard.storage.own_files import new_id, scratch_folder, staging
from dashboard.storage.shelf import (
    Shelf,
    WorkspaceError,
    checked_id,
    read_json,
    write_json,
)
from dashboard.storage.verdicts import experiment_verdicts
from dashboard.wording import subject_name
from ebm_engine import Finding, ModelFileError
from ebm_engine.model import Model, read_model, write_model
from ebm_engine.studies import Experiment
from ebm_engine.training import BagModels


@dataclass(frozen=True)
class History:
    """`curve` has a point for each sweep.

    `shapes[feature][frame]` is that feature's table, of shape (bins, classes), at the point
    `frames[frame]` of the curve.
    """

    curve: list[dict[str, Any]]
    frames: list[int]
    shapes: dict[str, list[Any]]
    seconds: float
    stopped: bool
    warnings: list[str]


@lru_cache(maxsize=8)
def _read_model(path: Path, changed: int) -> Model:
    return read_model(path)


@lru_cache(maxsize=2)
def _read_bags(model: Model, path: Path) -> BagModels:
    try:
        return BagModels.read(model, path)
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        raise WorkspaceError(f"The stored file {path.name} is missing or damaged.") from None


def dismissal(finding: Finding) -> str:
    """How a model's record names a dismissed finding."""
    return json.dumps([finding.kind, finding.feature, finding.value])


class Models(Shelf):
    noun = "model"
    required = ("data", "reading", "subject")

    def add(
        self,
        name: str,
        facts: Mapping[str, Any],
        result: Experiment | Model,
        history: History | None = None,
    ) -> str:
        """A bare model has no rows."""
        model_id, model = new_id(), result if isinstance(result, Model) else result.model
        facts = {key: fact for key, fact in facts.items() if key not in ("shared", "shared_with")}
        with staging(self.root / model_id) as folder:
            write_model(model, folder / "model.json")
            if isinstance(result, Experiment):
                experiment_verdicts(result).to_parquet(folder / "rows.parquet", index=False)
                result.bags.write(model, folder / "bags.npz")
            else:
                facts = {**facts, "data": None, "reading": None}
            if history:
                write_json(folder / "history.json", vars(history))
            self._write_record(folder, name, facts)
        return model_id

    def add_file(self, file_name: str, write: Callable[[Path], object]) -> str:
        with scratch_folder(self.root) as folder:
            write(path := folder / "model.json")
            model = read_model(path, "This file")
        return self.add(file_name.removesuffix(".json"), {"subject": subject_name(model)}, model)

    def add_shared(self, model_id: str, offer: Mapping[str, Any]) -> None:
        """A record that points to a colleague's model file, and to nothing else of theirs."""
        facts = {
            "data": None,
            "reading": None,
            "subject": offer["subject"],
            "shared": offer["shared"],
        }
        if not (self.root / checked_id(model_id, self.noun)).exists():
            with staging(self.root / model_id) as folder:
                self._write_record(folder, offer["name"], facts)

    def _owners_folder(self, model_id: str, shared: Mapping[str, str]) -> Path:
        folder = self.root.parent.with_name(shared["owner"]) / self.root.name / model_id
        with suppress(WorkspaceError):
            if shared["to"] in read_json(folder / "item.json").get("shared_with", ()):
                return folder
        raise WorkspaceError(f"{shared['by']} no longer shares this model with you.")

    def file(self, model_id: str) -> Path:
        shared = self.get(model_id).facts.get("shared")
        folder = self._owners_folder(model_id, shared) if shared else self.folder(model_id)
        path = folder / "model.json"
        if not path.is_file():
            raise ModelFileError("This model's file, model.json, is missing from the workspace.")
        return path

    def model(self, model_id: str) -> Model:
        path = self.file(model_id)
        return _read_model(path, path.stat().st_mtime_ns)

    def with_open_findings(self, model_id: str) -> Model:
        """For charts, which do not mark what was dismissed."""
        model, dismissed = self.model(model_id), self.get(model_id).facts.get("dismissed", [])
        kept = (one for one in model.findings or () if dismissal(one) not in dismissed)
        return replace(model, findings=tuple(kept))

    def rewrite(self, model_id: str, model: Model) -> None:
        if shared := self.get(model_id).facts.get("shared"):
            raise WorkspaceError(f"{shared['by']} shared this model read-only.")
        write_model(model, self.file(model_id))

    def bags(self, model_id: str) -> BagModels:
        return _read_bags(self.model(model_id), self.folder(model_id) / "bags.npz")

    def history(self, model_id: str) -> History | None:
        """None for a model that was edited or imported, and not made by a run."""
        if "run" not in self.get(model_id).facts:
            return None
        try:
            return History(**read_json(self.folder(model_id) / "history.json"))
        except TypeError:
            raise WorkspaceError("The stored file history.json is damaged.") from None
