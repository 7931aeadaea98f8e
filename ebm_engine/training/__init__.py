"""Training, which makes a model of rows and settings."""

from ebm_engine.training.bag_models import BagModels
from ebm_engine.training.banded import MOST_BANDS, checked_banding, in_bands
from ebm_engine.training.binning import fit_feature
from ebm_engine.training.checks import check_training
from ebm_engine.training.choosing import make_choices
from ebm_engine.training.class_weights import ignored_classes, training_weights
from ebm_engine.training.compiling import is_worth_warming, warm_up
from ebm_engine.training.cuts import METHODS, quantile_starts, roundest
from ebm_engine.training.extremes import MOST_EXTREMES, extreme_targets, heaviest_rows
from ebm_engine.training.fit import Fit
from ebm_engine.training.hazard import with_present_hazard
from ebm_engine.training.main_terms import declared_type
from ebm_engine.training.pairing import pairs_searched
from ebm_engine.training.plan import DeclaredTypes, Plan, plan_terms
from ebm_engine.training.progress import (
    BINNING,
    CHOOSING,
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
from ebm_engine.training.settings import (
    BY_FEATURE,
    MULTIPLE,
    OUTLIER_CHOICES,
    SCHEDULES,
    TrainingSettings,
)
from ebm_engine.training.spreads import with_spread
from ebm_engine.training.training import LEAST_EVIDENCE, learned_nothing, loss_for, train
from ebm_engine.training.workers import ROWS_WORTH_THREADS

__all__ = [
    "BINNING",
    "BY_FEATURE",
    "CHOOSING",
    "COMPILING",
    "FINISHING",
    "LEAST_EVIDENCE",
    "MAINS",
    "METHODS",
    "MOST_BANDS",
    "MOST_EXTREMES",
    "MULTIPLE",
    "OUTLIER_CHOICES",
    "PAIRS",
    "RANKING",
    "ROWS_WORTH_THREADS",
    "SCHEDULES",
    "STAGES",
    "BagModels",
    "DeclaredTypes",
    "Fit",
    "Observer",
    "Plan",
    "Progress",
    "Shapes",
    "TrainingSettings",
    "check_training",
    "checked_banding",
    "declared_type",
    "extreme_targets",
    "fit_feature",
    "heaviest_rows",
    "ignored_classes",
    "in_bands",
    "is_worth_warming",
    "learned_nothing",
    "loss_for",
    "make_choices",
    "pairs_searched",
    "plan_terms",
    "quantile_starts",
    "roundest",
    "train",
    "training_weights",
    "warm_up",
    "with_present_hazard",
    "with_spread",
]
