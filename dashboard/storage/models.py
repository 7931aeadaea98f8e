"""Models, each with its prediction for every row of its data and the history of its training."""

import json
from collections.abc import Container
from contextlib import suppress
from dataclasses import fields, replace
from functools import lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import Any
from zipfile import BadZipFile

import numpy as np
from cachetools import LRUCache, cached
from msgspec import Struct, structs

from dashboard.storage.errors import UnreadableError, WorkspaceError, damaged_file, read_stored
from dashboard.storage.json_files import read_record, write_record
from dashboard.storage.own_files import new_id, staging
from dashboard.storage.predictions import experiment_predictions
from dashboard.storage.records import ModelRecord, Share, ShareOffer
from dashboard.storage.status import CurvePoint
from dashboard.storage.store import RecordStore, checked_id, file_version
from dashboard.wording import subject_name
from ebm_engine import Finding, ModelFileError
from ebm_engine.files import patiently
from ebm_engine.model import (
    Edit,
    Feature,
    Model,
    Term,
    read_model,
    with_suggested_groups,
    write_model,
)
from ebm_engine.studies import Experiment
from ebm_engine.training import BagModels

_CACHE_BYTES = 256_000_000
_PART_BYTES, _LEVEL_BYTES = 2000, 150  # the Python objects around a term or a feature, and a level


class History(Struct, frozen=True):
    """`curve` has a point for each sweep.

    `shapes[feature][frame]` is that feature's table, of shape (bins, classes), at the point
    `frames[frame]` of the curve.
    """

    curve: list[CurvePoint]
    frames: list[int]
    shapes: dict[str, list[Any]]
    seconds: float
    stopped: bool
    warnings: list[str]


class DraftRecord(Struct, frozen=True):
    """`undone` are the edits that Redo brings back, the next one last.

    `tab` names the browser tab that changed the draft last.
    """

    edits: tuple[Edit, ...] = ()
    undone: tuple[Edit, ...] = ()
    tab: str | None = None


def _bytes_held(model: Model) -> int:
    """Estimate the memory that a model takes. One that is too large is kept, but alone."""
    parts: list[Term | Feature] = [*model.terms, *model.features]
    arrays = [getattr(part, field.name) for part in parts for field in fields(part)]
    arrays += [axis for term in model.terms for axis in term.axes]
    levels = [level for feature in model.features for level in feature.levels]
    size = sum(array.nbytes for array in arrays if isinstance(array, np.ndarray))
    size += _PART_BYTES * len(parts) + sum(_LEVEL_BYTES + len(level) for level in levels)
    return min(size, int(_models.maxsize))


_models: LRUCache[Any, Model] = LRUCache(_CACHE_BYTES, _bytes_held)


@cached(_models, lock=Lock())
def _read_model(path: Path, version: object) -> Model:
    return read_stored(path, read_model)


def _without_dismissed(model: Model, dismissed: Container[str]) -> Model:
    kept = (one for one in model.findings or () if dismissal(one) not in dismissed)
    return replace(model, findings=tuple(kept))


@lru_cache(maxsize=4)  # so that what is cached by this model's identity is found again
def _as_explained(model: Model, dismissed: tuple[str, ...]) -> Model:
    return with_suggested_groups(_without_dismissed(model, dismissed))


@lru_cache(maxsize=2)
def _read_bags(model: Model, path: Path) -> BagModels:
    try:
        return read_stored(path, partial(BagModels.read, model))
    except UnreadableError:
        raise
    except (ValueError, KeyError, EOFError, BadZipFile):
        raise damaged_file(path) from None


def dismissal(finding: Finding) -> str:
    """Name a finding as a model's record does when it is dismissed."""
    return json.dumps([finding.kind, finding.feature, finding.value])


class Models(RecordStore[ModelRecord]):
    noun = "model"
    record_type = ModelRecord

    def add(
        self, record: ModelRecord, result: Experiment | Model, history: History | None = None
    ) -> str:
        """A bare model has no rows. A new model is not shared, even if it came from one that is."""
        model = result if isinstance(result, Model) else result.model
        record = structs.replace(record, shared=None, shared_with=[])
        with staging(self.root / (model_id := new_id())) as folder:
            write_model(model, folder / "model.json")
            if isinstance(result, Experiment):
                experiment_predictions(result).to_parquet(folder / "rows.parquet", index=False)
                result.bags.write(model, folder / "bags.npz")
            else:
                record = structs.replace(record, data=None, reading=None)
            if history:
                write_record(folder / "history.json", history)
            self._write_new(folder, record)
        return model_id

    def add_file(self, file_name: str, path: Path) -> str:
        model = patiently(lambda: read_model(path, "This file"))
        name, subject = file_name.removesuffix(".json"), subject_name(model)
        return self.add(ModelRecord(name=name, data=None, reading=None, subject=subject), model)

    def add_shared(self, model_id: str, offer: ShareOffer) -> None:
        """Add a record that points to a colleague's model file, and to nothing else of theirs."""
        record = ModelRecord(
            name=offer.name, data=None, reading=None, subject=offer.subject, shared=offer.shared
        )
        if not (self.root / checked_id(model_id, self.noun)).exists():
            with staging(self.root / model_id) as folder:
                self._write_new(folder, record)

    def _owners_folder(self, model_id: str, share: Share) -> Path:
        folder = self.root.parent.with_name(share.owner) / self.root.name / model_id
        with suppress(WorkspaceError):
            if share.to in read_record(folder / "item.json", ModelRecord).shared_with:
                return folder
        raise WorkspaceError(f"{share.by} no longer shares this model with you.")

    def file(self, model_id: str) -> Path:
        share = self.get(model_id).shared
        folder = self._owners_folder(model_id, share) if share else self.folder(model_id)
        path = folder / "model.json"
        if not path.is_file():
            raise ModelFileError("This model's file, model.json, is missing from the workspace.")
        return path

    def model(self, model_id: str) -> Model:
        path = self.file(model_id)
        return _read_model(path, file_version(path))

    def with_open_findings(self, model_id: str) -> Model:
        """Give the model without the findings that were dismissed."""
        return _without_dismissed(self.model(model_id), self.get(model_id).dismissed)

    def as_explained(self, model_id: str) -> Model:
        """Give the model with its open findings, and with the groups that those suggest."""
        return _as_explained(self.model(model_id), tuple(self.get(model_id).dismissed))

    def rewrite(self, model_id: str, model: Model) -> None:
        if share := self.get(model_id).shared:
            raise WorkspaceError(f"{share.by} shared this model read-only.")
        write_model(model, self.file(model_id))

    def bags(self, model_id: str) -> BagModels:
        return _read_bags(self.model(model_id), self.folder(model_id) / "bags.npz")

    def history(self, model_id: str) -> History | None:
        """Return None for a model that was edited or imported, and not made by a run."""
        if self.get(model_id).run is None:
            return None
        return read_record(self.folder(model_id) / "history.json", History)

    def draft(self, model_id: str) -> DraftRecord:
        path = self.folder(model_id) / "draft.json"
        return read_record(path, DraftRecord) if path.exists() else DraftRecord()

    def store_draft(self, model_id: str, draft: DraftRecord) -> None:
        write_record(self.folder(model_id) / "draft.json", draft)
