"""Work that trains and then measures: experiments, comparing, tuning and simplifying."""

from ebm_engine.studies.banding.candidates import edge_value
from ebm_engine.studies.banding.preview import band_preview
from ebm_engine.studies.banding.request import (
    EITHER_WAY,
    BandRequest,
    banded_names,
    banded_settings,
)
from ebm_engine.studies.choices import TASK_CHOICES, Choices
from ebm_engine.studies.comparing import Comparison, compare_learners
from ebm_engine.studies.experiment import (
    ROLES,
    TEST,
    TRAINING,
    Experiment,
    check_experiment,
    check_request,
    measured,
    refit_on_all_rows,
    run_experiment,
    with_cutoff,
)
from ebm_engine.studies.folding import USUAL_FOLDS
from ebm_engine.studies.matching import matching_score
from ebm_engine.studies.moves import move_sentence, shape_moves
from ebm_engine.studies.retraining import (
    Reshaping,
    TermNames,
    edited_terms,
    named_terms,
    train_again,
)
from ebm_engine.studies.simplifying import simplify_by_steps
from ebm_engine.studies.tuning import Tuning, has_chosen_terms, search_settings

__all__ = [
    "EITHER_WAY",
    "ROLES",
    "TASK_CHOICES",
    "TEST",
    "TRAINING",
    "USUAL_FOLDS",
    "BandRequest",
    "Choices",
    "Comparison",
    "Experiment",
    "Reshaping",
    "TermNames",
    "Tuning",
    "band_preview",
    "banded_names",
    "banded_settings",
    "check_experiment",
    "check_request",
    "compare_learners",
    "edge_value",
    "edited_terms",
    "has_chosen_terms",
    "matching_score",
    "measured",
    "move_sentence",
    "named_terms",
    "refit_on_all_rows",
    "run_experiment",
    "search_settings",
    "shape_moves",
    "simplify_by_steps",
    "train_again",
    "with_cutoff",
]
