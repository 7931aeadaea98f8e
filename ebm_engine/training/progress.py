"""What training tells whoever is watching."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.model import Loss
from ebm_engine.training.boosted_terms import BoostedTerm
from ebm_engine.training.evaluation import Evaluator
from ebm_engine.training.outcome import Units

COMPILING, CHOOSING, BINNING, MAINS, RANKING, PAIRS, FINISHING = STAGES = (
    "compiling",
    "choosing",
    "binning",
    "main effects",
    "ranking pairs",
    "pairs",
    "finishing",
)


@dataclass(frozen=True)
class Progress:
    """The state of a fit, as a `callback` gets it.

    Attributes
    ----------
    stage : str
        "compiling", "binning", "main effects", "ranking pairs", "pairs" or "finishing". With
        `interactions="auto"`, "ranking pairs" boosts every pair on offer, and "pairs" goes on with
        those that are kept, so it may start at a higher loss. With an "auto" objective or formulas,
        "choosing" comes first, while trials are fitted.
    rounds : int
        The trees grown per term so far, over all the stages.
    training_loss, validation_loss : float or None
        The log loss, RMSE or deviance, while boosting. There is no validation loss if no rows are
        left out.
    improved : bool
        Whether this is the stage's lowest loss so far.
    loss_name : str or None
        The name of the losses, while boosting.
    """

    stage: str
    rounds: int
    training_loss: float | None = None
    validation_loss: float | None = None
    improved: bool = False
    loss_name: str | None = None


# The centred main effects so far, of shape (bins, classes), by feature position. Call it only
# during the report.
Shapes = Callable[[], dict[int, Floats]]
# Returns True to stop training and keep the best model so far.
Observer = Callable[[Progress, Shapes], bool]


class Reporter:
    """A Reporter tells one fit's observer of its progress, in the user's units.

    It also remembers a request to stop.
    """

    def __init__(self, observer: Observer | None, loss: Loss, units: Units, bags: int) -> None:
        self._observer, self._loss, self._units, self._bags = observer, loss, units, bags
        self._stage, self._rounds = BINNING, 0
        self.mains: Sequence[BoostedTerm] = ()
        self.stopped = False

    def enter(self, stage: str) -> None:
        self._stage = stage
        if stage not in (MAINS, PAIRS):
            self._tell(Progress(stage, self._rounds))

    def after_sweep(self, evaluator: Evaluator, trees: int, improved: bool) -> bool:
        self._rounds += trees
        if self._observer is not None:  # nothing else needs the training loss
            training, validation = (
                self._loss.reported(loss, self._units.target_unit)
                for loss in (evaluator.training_loss(), evaluator.evaluate())
            )
            losses = training, validation if evaluator.validates else None
            self._tell(Progress(self._stage, self._rounds, *losses, improved, self._loss.name))
        return self.stopped

    def _tell(self, progress: Progress) -> None:
        if self._observer is not None and self._observer(progress, self._shapes):
            self.stopped = True

    def _shapes(self) -> dict[int, Floats]:
        shapes = {}
        for main in self.mains:
            shape = main.mean_scores(self._bags) * self._units.stretch
            if shape.shape[1] > 1:
                shape -= shape.mean(axis=1, keepdims=True)
            shape -= np.average(shape, axis=0, weights=main.counts)
            shapes[main.features[0]] = shape[main.axes[0].positions]
        return shapes
