"""Training, which makes a model of rows and settings."""

from ebm_engine.training.bag_models import BagModels
from ebm_engine.training.compiling import is_compiled, warm_up
from ebm_engine.training.cuts import METHODS, quantile_starts
from ebm_engine.training.entry import train
from ebm_engine.training.fit import Fit
from ebm_engine.training.outcome import Outcome
from ebm_engine.training.plan import plan_terms
from ebm_engine.training.progress import (
    BINNING,
    COMPILING,
    FINISHING,
    MAINS,
    PAIRS,
    RANKING,
    STAGES,
    Observer,
    Progress,
    Shapes,
)
from ebm_engine.training.settings import MULTIPLE, SCHEDULES, TrainingSettings
from ebm_engine.training.workers import ROWS_WORTH_THREADS

__all__ = [
    "BINNING",
    "COMPILING",
    "FINISHING",
    "MAINS",
    "METHODS",
    "MULTIPLE",
    "PAIRS",
    "RANKING",
    "ROWS_WORTH_THREADS",
    "SCHEDULES",
    "STAGES",
    "BagModels",
    "Fit",
    "Observer",
    "Outcome",
    "Progress",
    "Shapes",
    "TrainingSettings",
    "is_compiled",
    "plan_terms",
    "quantile_starts",
    "train",
    "warm_up",
]
