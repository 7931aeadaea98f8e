"""A pair's charts: its own table, what the whole model predicts there, and a place's map."""

from dashboard.charts.pairs.heatmap import heatmap_figure
from dashboard.charts.pairs.maps import map_figure, map_outcomes_figure
from dashboard.charts.pairs.outcomes import outcomes_figure
from dashboard.charts.pairs.reader import place_of, reader_pair_figure, reader_pair_sentence
from dashboard.charts.pairs.slices import slices_figure
from dashboard.charts.pairs.words import departure_sentences, map_sentence, pair_sentence

__all__ = [
    "departure_sentences",
    "heatmap_figure",
    "map_figure",
    "map_outcomes_figure",
    "map_sentence",
    "outcomes_figure",
    "pair_sentence",
    "place_of",
    "reader_pair_figure",
    "reader_pair_sentence",
    "slices_figure",
]
