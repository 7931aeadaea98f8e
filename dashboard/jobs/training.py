"""The training job."""

import time
import warnings
from dataclasses import replace

from msgspec import structs

from dashboard.storage import Workspace
from dashboard.storage.models import History
from dashboard.storage.records import (
    ModelRecord,
    TrainRun,
)
from dashboard.storage.status import CurvePoint, Signal, Status
from ebm_engine import DataWarning, EBMError, Progress
from ebm_engine.arrays import Floats
from ebm_engine.model import REGRESSION, LogLoss, Model, ReadOptions
from ebm_engine.scoring import read_like
from ebm_engine.studies import (
    SET_BY_BANDS,
    refit_on_all_rows,
    run_again,
    run_experiment,
    with_link_of,
)
from ebm_engine.training import BINNING, MAINS, Shapes, TrainingSettings, loss_for

_MOST_FRAMES, _MOST_POINTS, _REPLAYED_FEATURES = 48, 1500, 6


class Recorder:
    """This keeps the loss curve and some snapshots of the shapes, and thins both as they grow."""

    def __init__(self) -> None:
        self.stage: str | None = None
        self.loss_name: str | None = None
        self.curve: list[CurvePoint] = []
        self._frames: dict[int, dict[int, Floats]] = {}
        self._sweeps, self._frame_every = 0, 1

    def record(self, progress: Progress, shapes: Shapes) -> None:
        self.stage = progress.stage
        if progress.stage == BINNING:  # training starts again when it has set outliers aside
            self.curve, self._frames, self._sweeps, self._frame_every = [], {}, 0, 1
        if progress.training_loss is None:
            return
        self.loss_name = progress.loss_name
        point = CurvePoint(
            sweep=self._sweeps,
            stage=progress.stage,
            rounds=progress.rounds,
            training_loss=progress.training_loss,
            validation_loss=progress.validation_loss,
            improved=progress.improved,
        )
        self.curve.append(point)
        if progress.stage == MAINS and self._sweeps % self._frame_every == 0:
            self._frames[self._sweeps] = shapes()
            if len(self._frames) > _MOST_FRAMES:
                self._frames = dict(list(self._frames.items())[::2])
                self._frame_every *= 2
        self._sweeps += 1

    def thinned_curve(self) -> list[CurvePoint]:
        curve = self.curve[:]
        return curve[: -1 : 1 + len(curve) // _MOST_POINTS] + curve[-1:]

    def history(self, model: Model, seconds: float, stopped: bool, remarks: list[str]) -> History:
        by_importance = (model.terms[i] for i in (-model.importances()).argsort(kind="stable"))
        grown = (
            term for term in by_importance if model.feature_names(term) not in model.kept_terms
        )
        shown = [term.features[0] for term in grown if not term.is_pair][:_REPLAYED_FEATURES]
        shapes = {str(i): [frame[i].tolist() for frame in self._frames.values()] for i in shown}
        return History(self.thinned_curve(), list(self._frames), shapes, seconds, stopped, remarks)


class TrainingTask:
    def __init__(self, workspace: Workspace, run: TrainRun) -> None:
        self._workspace, self._run, self._recorder = workspace, run, Recorder()
        self._settings = TrainingSettings(**run.parameters)
        self._stopped = False
        self._model: str | None = None

    def progress(self) -> Status:
        recorder, is_number = self._recorder, self._run.recipe.task == REGRESSION
        loss = loss_for(self._settings, None) if is_number else LogLoss
        curve, name = recorder.thinned_curve(), recorder.loss_name or loss.name
        return Status(stage=recorder.stage, curve=curve, loss_name=name, model=self._model)

    def _observe(self, progress: Progress, shapes: Shapes) -> bool:
        self._recorder.record(progress, shapes)
        self._stopped = self._stopped or self._workspace.runs.has_signal(self._run.id, Signal.STOP)
        return self._stopped

    def _read_again(self, options: ReadOptions) -> None:
        run = self._run
        self._follow(self._workspace.datasets.add_reading(run.data, options, after=run.reading))

    def _follow(self, reading: str) -> None:
        """Train on a new reading. The Data page follows, unless it has moved on."""
        datasets, run = self._workspace.datasets, self._run
        if datasets.get(run.data).reading == run.reading:
            datasets.update(run.data, reading=reading)
        self._run = structs.replace(run, reading=reading)

    def _read_as_before(self) -> list[str]:
        """Read another data set as the model's own was read, and give the reader's doubts."""
        models, datasets, run = self._workspace.models, self._workspace.datasets, self._run
        if run.before is None or models.get(run.before).data == run.data:
            return []
        model, own = models.model(run.before), datasets.table(run.data, run.reading).reading
        table = read_like(model, run.recipe, datasets.original(run.data), own.options)
        self._follow(datasets.store_reading(run.data, table))
        return table.doubts

    def _earlier_model(self) -> Model | None:
        """Find the model whose captions and groups carry over: this one's origin, or the newest."""
        models, run = self._workspace.models, self._run
        own = [item.id for item in models.items() if item.data == run.data]
        try:
            return models.model(run.before if run.before in own else own[0]) if own else None
        except EBMError:  # a damaged model need not stop a new one
            return None

    def work(self) -> None:
        if self._run.read_with:
            self._read_again(self._run.read_with)
        doubts = self._read_as_before() if self._run.reshaping else []
        models, run, started = self._workspace.models, self._run, time.monotonic()
        table = self._workspace.datasets.table(run.data, run.reading)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", DataWarning)
            if run.refit_of:
                model = models.model(run.refit_of)
                experiment = refit_on_all_rows(table.frame, model, self._settings, self._observe)
            elif run.reshaping and run.before:
                model, file = models.model(run.before), table.reading.for_model()
                experiment = run_again(
                    table.frame, model, self._settings, file, run.reshaping, self._observe
                )
                if run.reshaping.bands:
                    run = _with_bands_of(experiment.model, run)
            else:
                like = self._earlier_model()
                kept = _edited_pairs(like) if like and run.before else []
                settings, file = replace(self._settings, kept_pairs=kept), table.reading.for_model()
                experiment = run_experiment(
                    table.frame,
                    run.recipe,
                    settings,
                    file,
                    self._observe,
                    run.cutoff,
                    like,
                    suggests=True,
                )
                if settings.chooses_link:  # so that studies and remedies keep to the same loss
                    chosen = {"objective": experiment.model.settings["objective"]}
                    run = structs.replace(run, parameters=run.parameters | chosen)
                elif like and run.before:
                    experiment = replace(experiment, model=with_link_of(like, experiment.model))
        if run.purpose:
            experiment = replace(experiment, model=replace(experiment.model, purpose=run.purpose))
        remarks = [str(warning.message) for warning in caught if warning.category is DataWarning]
        said = {finding.message for finding in experiment.model.findings or ()}
        remarks = [remark for remark in (*doubts, *remarks) if remark not in said]
        history = self._recorder.history(
            experiment.model, time.monotonic() - started, self._stopped, remarks
        )
        self._model = models.add(_model_record(run), experiment, history)


def _with_bands_of(model: Model, run: TrainRun) -> TrainRun:
    """Record the bands that were chosen, so that studies and later runs fit the same model."""
    chosen = run.parameters | {name: model.settings[name] for name in SET_BY_BANDS}
    unset = {name for name in SET_BY_BANDS if chosen[name] is None}
    return structs.replace(run, parameters={k: v for k, v in chosen.items() if k not in unset})


def _edited_pairs(model: Model) -> list[list[str]]:
    """List the pairs that the user has worked on, and so expects to find after training again."""
    edited = {frozenset(edit.features) for one in model.revisions for edit in one.edits}
    pairs = ([model.features[at].name for at in t.features] for t in model.terms if t.is_pair)
    return [pair for pair in pairs if frozenset(pair) in edited]


def _model_record(run: TrainRun) -> ModelRecord:
    return ModelRecord(
        name=run.model_name or run.subject,
        subject=run.subject,
        data=run.data,
        reading=run.reading,
        recipe=run.recipe,
        parameters=run.parameters,
        run=run.id,
        before=run.before,
        change=run.change,
        refit_of=run.refit_of,
    )
