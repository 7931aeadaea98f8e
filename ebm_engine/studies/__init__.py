"""Work that trains and then measures: experiments, comparing, tuning and simplifying."""

from ebm_engine.studies.banding.candidates import edge_value
from ebm_engine.studies.banding.preview import band_preview
from ebm_engine.studies.banding.request import (
    EITHER_WAY,
    SET_BY_BANDS,
    BandRequest,
    banded_names,
    banded_settings,
)
from ebm_engine.studies.choices import TASK_CHOICES, Choices
from ebm_engine.studies.chosen_link import with_link_of
from ebm_engine.studies.comparing import Comparison, compare_learners
from ebm_engine.studies.experiment import (
    ROLES,
    TEST,
    TRAINING,
    Experiment,
    check_experiment,
    check_request,
    measured,
    run_experiment,
    with_cutoff,
)
from ebm_engine.studies.folding import USUAL_FOLDS
from ebm_engine.studies.matching import matching_score
from ebm_engine.studies.moves import move_sentence, shape_moves
from ebm_engine.studies.reruns import recipe_of, refit_on_all_rows, run_again, settings_of
from ebm_engine.studies.retraining import (
    Reshaping,
    TermNames,
    edited_terms,
    named_terms,
    train_again,
)
from ebm_engine.studies.simplifying import simplify_by_steps
from ebm_engine.studies.tuning import Tuning, has_chosen_terms, search_settings
from ebm_engine.studies.validation.assessment import (
    Answered,
    Challengers,
    Validation,
    answered,
    fit_challengers,
    usual_period,
)
from ebm_engine.studies.validation.evidence import (
    Evidence,
    Origin,
    Sample,
    evidence_by_roles,
    file_hash,
)
from ebm_engine.studies.validation.groups import (
    LEAST_GROUP_ROWS,
    Fairness,
    GroupResults,
    Stability,
    feature_drift,
    judged_classes,
)
from ebm_engine.studies.validation.tables import evidence_of_tables, origin_of

__all__ = [
    "EITHER_WAY",
    "LEAST_GROUP_ROWS",
    "ROLES",
    "SET_BY_BANDS",
    "TASK_CHOICES",
    "TEST",
    "TRAINING",
    "USUAL_FOLDS",
    "Answered",
    "BandRequest",
    "Challengers",
    "Choices",
    "Comparison",
    "Evidence",
    "Experiment",
    "Fairness",
    "GroupResults",
    "Origin",
    "Reshaping",
    "Sample",
    "Stability",
    "TermNames",
    "Tuning",
    "Validation",
    "answered",
    "band_preview",
    "banded_names",
    "banded_settings",
    "check_experiment",
    "check_request",
    "compare_learners",
    "edge_value",
    "edited_terms",
    "evidence_by_roles",
    "evidence_of_tables",
    "feature_drift",
    "file_hash",
    "fit_challengers",
    "has_chosen_terms",
    "judged_classes",
    "matching_score",
    "measured",
    "move_sentence",
    "named_terms",
    "origin_of",
    "recipe_of",
    "refit_on_all_rows",
    "run_again",
    "run_experiment",
    "search_settings",
    "settings_of",
    "shape_moves",
    "simplify_by_steps",
    "train_again",
    "usual_period",
    "with_cutoff",
    "with_link_of",
]
