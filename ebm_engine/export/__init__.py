"""Exports, which predict without this package, and the scorecard and the rating table."""

from ebm_engine.export.bands import UNSEEN_LABEL
from ebm_engine.export.formats import (
    DIALECTS,
    FORMATS,
    PICTURES,
    RATING,
    SCORECARD,
    SCORECARD_SQL,
    TABLE_FORMATS,
    export_model,
)
from ebm_engine.export.points.card import USUAL_REASONS, Characteristic, PointsCard, points_card
from ebm_engine.export.points.ranges import Applicants
from ebm_engine.export.points.scale import chosen_scale, has_scorecard, with_point_scale
from ebm_engine.export.rating.adjusting import Adjustment
from ebm_engine.export.rating.base_levels import feature_bands
from ebm_engine.export.rating.change import RateChange
from ebm_engine.export.rating.entries import Entries
from ebm_engine.export.rating.portfolio import Effect, Portfolio, move_text
from ebm_engine.export.rating.reading import WorkbookError, read_entries
from ebm_engine.export.rating.table import (
    BASE_RATE,
    Factor,
    RatingTable,
    has_rating_table,
    rating_table,
)

__all__ = [
    "BASE_RATE",
    "DIALECTS",
    "FORMATS",
    "PICTURES",
    "RATING",
    "SCORECARD",
    "SCORECARD_SQL",
    "TABLE_FORMATS",
    "UNSEEN_LABEL",
    "USUAL_REASONS",
    "Adjustment",
    "Applicants",
    "Characteristic",
    "Effect",
    "Entries",
    "Factor",
    "PointsCard",
    "Portfolio",
    "RateChange",
    "RatingTable",
    "WorkbookError",
    "chosen_scale",
    "export_model",
    "feature_bands",
    "has_rating_table",
    "has_scorecard",
    "move_text",
    "points_card",
    "rating_table",
    "read_entries",
    "with_point_scale",
]
