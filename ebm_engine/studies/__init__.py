"""Work that trains and then measures: experiments, comparing, tuning and simplifying."""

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
from ebm_engine.studies.simplifying import simplify_by_steps
from ebm_engine.studies.tuning import Tuning, has_chosen_terms, search_settings

__all__ = [
    "ROLES",
    "TASK_CHOICES",
    "TEST",
    "TRAINING",
    "USUAL_FOLDS",
    "Choices",
    "Comparison",
    "Experiment",
    "Tuning",
    "check_experiment",
    "check_request",
    "compare_learners",
    "has_chosen_terms",
    "matching_score",
    "measured",
    "refit_on_all_rows",
    "run_experiment",
    "search_settings",
    "simplify_by_steps",
    "with_cutoff",
]
