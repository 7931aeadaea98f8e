"""A scorecard as SQL: the query of the model that predicts its total."""

from dataclasses import fields

from ebm_engine.export.description import as_lines
from ebm_engine.export.points.card import PointsCard
from ebm_engine.export.scorecard import Scorecard, make_scorecard
from ebm_engine.export.sql import sql_query
from ebm_engine.export.sql.dialects import Dialect


class _OfPoints(Scorecard):
    @property
    def output_names(self) -> list[str]:
        return ["points"]


def points_query(card: PointsCard, table: str, sql: Dialect) -> str:
    plain = make_scorecard(card.as_model())
    named = _OfPoints(*(getattr(plain, one.name) for one in fields(plain)))
    about = [
        "The prediction of this query is the scorecard's total, in the column 'points'.",
        repr(card.scale_sentence)[1:-1],
        *card.doubts,
        "Each term below holds its bands' points less its neutral points, and the intercept is the "
        "sum of the neutral points. So a level that training did not see gets the neutral points.",
    ]
    points = [
        f"{one.name!r}, neutral {one.neutral}: "
        + "; ".join(map("{!r} {}".format, one.bands.labels, one.points.tolist()))
        for one in card.characteristics
    ]
    header = as_lines({"The scorecard": about, "Points": points}, "-- ")
    return f"{header}\n--\n{sql_query(named, table, sql)}"
