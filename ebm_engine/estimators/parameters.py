"""The types and the description of the parameters that both estimators take."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from ebm_engine.arrays import Label

Entry = TypeVar("Entry")
ByColumn = Sequence[Entry] | Mapping[Any, Entry]
FeatureType = str | Sequence[str] | Sequence[float] | None
Bands = Sequence[float] | Sequence[str] | Sequence[Sequence[Label]] | None
Terms = Sequence[str | int | Sequence[str | int]]

SHARED_PARAMETERS = """
    feature_names : list of str, optional
        Replaces the columns' own names.
    feature_types : list, or dict by column, optional
        "continuous", "nominal", "ordinal", "date", "time", "duration", "ignore", a binning method,
        the levels in order (as text) or the cuts (as numbers). None infers the type.
    max_bins : int, default=256
        Most bins of a number, the missing bin included. Every level gets a bin of its own.
    max_interaction_bins : int, default=64
        Most bins on each axis of a pair. All but the three strongest pairs use at most 32.
    interactions : "auto", int, float, str or list of pairs, default="auto"
        How many pairs to fit: a count, a fraction of the number of features or a multiple such as
        "3x"; or the pairs themselves. "auto" keeps as many as improve the validation loss.
    exclude : "mains" or list, optional
        Main effects and pairs to leave out. A feature without a main effect can still be in pairs.
    validation_size : float or int, default=0.125
        Share or number of rows left out of each bag. At 0, only `max_rounds` ends training.
    outer_bags : int, default=16
        Models that are averaged. Up to 16 take the same time as one.
    learning_rate : float, optional
        Share of each tree that is applied: 0.5 for the fast schedule and 0.05 for the cyclic one.
    max_rounds : int, default=50000
        Most trees per term.
    early_stopping_rounds : int, default=40
        Trees per term without improvement that end a stage. 0 turns early stopping off.
    early_stopping_tolerance : float, default=1e-4
        The relative fall in loss that counts as an improvement.
    min_samples_leaf : int, default=1
        Fewest rows on each side of a cut, or in a level that gets a score of its own.
    max_leaves : int, default=3
        Leaves of a tree on one feature.
    monotone_constraints : list, or dict by column, optional
        1 if the whole prediction may only rise with the feature, -1 if it may only fall.
    binning : {"quantile", "uniform", "quantile_humanized"}, default="quantile"
        Where numbers are cut. The last moves quantile cuts to round numbers.
    schedule : {"fast", "cyclic"}, default="fast"
        "cyclic" is the textbook method: one tree per term per round.
    callback : callable, optional
        Called with a `Progress`, or with (bag, steps, improved, best_loss). Return True to stop
        and keep the best model so far.
    n_jobs : int, default=-1
        Threads. The model is the same for any number.
    random_state : int, Generator, RandomState or None, default=0
        Draws the bags and the order of the terms.
    outliers : {"auto", "keep"}, default="auto"
        "auto" keeps a few extreme targets or weights from wrecking the fit, and warns if it had
        to. "keep" gives every row its full say.
    formulas : dict or "auto", optional
        Features to derive from the columns, as {name: formula}, such as {"use": "owed / limit"}.
        Predictions and exports take the original columns. "auto" adds the ratios, products, sums
        and differences of strong features that clearly lower the out-of-bag loss.
    smoothness : list, or dict by column, optional
        Fits a feature's shape as a smooth curve: from just above 0, which is barely smoothed, to 1,
        which is a straight line. 0.5 suits most. The feature joins only pairs that are listed.
    bands : list, or dict by column, optional
        Fits one score for each band of a feature. Give the edges of a number or a date, or the
        groups of a category's levels. `band` chooses them.
    special : list, or dict by column, optional
        For a number with `bands`, the codes that each get a band of their own.
"""
