"""The training job."""

import time
import warnings
from dataclasses import asdict, replace
from typing import Any

from dashboard.storage import Workspace
from dashboard.storage.models import History
from dashboard.storage.shelf import Item
from dashboard.storage.status import STOP
from ebm_engine import DataWarning, Progress
from ebm_engine.arrays import Floats
from ebm_engine.data import REGRESSION, Recipe
from ebm_engine.model import LogLoss, Model, regression_loss
from ebm_engine.studies import refit_on_all_rows, run_experiment
from ebm_engine.training import MAINS, Shapes

_MOST_FRAMES, _MOST_POINTS, _REPLAYED_FEATURES = 48, 1500, 6


class Recorder:
    """Keeps the loss curve and some snapshots of the shapes, both thinned as they grow."""

    def __init__(self) -> None:
        self.stage: str | None = None
        self.curve: list[dict[str, Any]] = []
        self._frames: dict[int, dict[int, Floats]] = {}
        self._sweeps, self._frame_every = 0, 1

    def record(self, progress: Progress, shapes: Shapes) -> None:
        self.stage = progress.stage
        if progress.training_loss is None:
            return
        self.curve.append({**asdict(progress), "sweep": self._sweeps})
        if progress.stage == MAINS and self._sweeps % self._frame_every == 0:
            self._frames[self._sweeps] = shapes()
            if len(self._frames) > _MOST_FRAMES:
                self._frames = dict(list(self._frames.items())[::2])
                self._frame_every *= 2
        self._sweeps += 1

    def thinned_curve(self) -> list[dict[str, Any]]:
        curve = self.curve[:]
        return curve[: -1 : 1 + len(curve) // _MOST_POINTS] + curve[-1:]

    def history(self, model: Model, seconds: float, stopped: bool, remarks: list[str]) -> History:
        by_importance = (model.terms[i] for i in (-model.importances()).argsort(kind="stable"))
        shown = [term.features[0] for term in by_importance if not term.is_pair][
            :_REPLAYED_FEATURES
        ]
        shapes = {str(i): [frame[i].tolist() for frame in self._frames.values()] for i in shown}
        return History(self.thinned_curve(), list(self._frames), shapes, seconds, stopped, remarks)


class Training:
    def __init__(self, workspace: Workspace, run: Item) -> None:
        self._workspace, self._run, self._recorder = workspace, run, Recorder()
        self._stopped = False
        self._model: str | None = None

    def progress(self) -> dict[str, Any]:
        """The fields of the run's `Status`."""
        facts, recorder = self._run.facts, self._recorder
        is_number = facts["recipe"]["task"] == REGRESSION
        loss = (
            regression_loss(facts["parameters"].get("objective", "rmse")) if is_number else LogLoss
        )
        curve = recorder.thinned_curve()
        return {
            "stage": recorder.stage,
            "curve": curve,
            "loss_name": loss.name,
            "model": self._model,
        }

    def _observe(self, progress: Progress, shapes: Shapes) -> bool:
        self._recorder.record(progress, shapes)
        self._stopped = self._stopped or self._workspace.runs.is_asked_to(self._run.id, STOP)
        return self._stopped

    def work(self) -> None:
        models, facts, started = self._workspace.models, self._run.facts, time.monotonic()
        table = self._workspace.datasets.table(facts["data"], facts["reading"])
        request = Recipe(**facts["recipe"]), facts["parameters"], table.reading.to_json()
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", DataWarning)
            if "refit" in facts:
                model = models.model(facts["refit"])
                experiment = refit_on_all_rows(
                    table.frame, model, facts["parameters"], self._observe
                )
            else:
                experiment = run_experiment(
                    table.frame, *request, self._observe, facts.get("cutoff", 0.5)
                )
        if purpose := facts.get("purpose"):
            experiment = replace(experiment, model=replace(experiment.model, purpose=purpose))
        remarks = [str(warning.message) for warning in caught if warning.category is DataWarning]
        history = self._recorder.history(
            experiment.model, time.monotonic() - started, self._stopped, remarks
        )
        self._model = models.add(
            facts.get("model_name", facts["subject"]),
            {**facts, "run": self._run.id},
            experiment,
            history,
        )
