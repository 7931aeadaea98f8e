"""The chart of a pair that pages and reports lead with."""

from dashboard.charts.pairs.heatmap import heatmap_figure
from dashboard.charts.pairs.maps import map_figure
from dashboard.charts.pairs.outcomes import outcomes_figure
from dashboard.charts.pairs.words import map_sentence, pair_sentence
from dashboard.charts.sharing import shared
from dashboard.charts.theme import Figure
from ebm_engine.evaluation import Coordinates, coordinates
from ebm_engine.explain import PlaceMap, place_map
from ebm_engine.model import Model, Term


@shared
def place_of(model: Model, term: Term) -> Coordinates | None:
    return next((one for one in coordinates(model) if set(one[:2]) == set(term.features)), None)


def _map_of(model: Model, term: Term, klass: int) -> PlaceMap | None:
    place = place_of(model, term)
    return place and place_map(model, place, klass, None)


def reader_pair_sentence(model: Model, position: int, klass: int) -> str:
    """Put the chart of `reader_pair_figure` into words."""
    term = model.terms[position]
    found = _map_of(model, term, klass)
    return map_sentence(model, found, klass) if found else pair_sentence(model, term, klass)


def reader_pair_figure(model: Model, position: int, klass: int | None) -> Figure:
    """Draw a place's map, or else predicted beside observed. It needs nothing but the model.

    A model that does not know its predictions there gets the pair's own table.
    """
    term, klass = model.terms[position], klass or 0
    if found := _map_of(model, term, klass):
        return map_figure(model, found, klass)
    if term.predicted is None:
        return heatmap_figure(model, term, klass, for_reading=True)
    return outcomes_figure(model, term, klass)
