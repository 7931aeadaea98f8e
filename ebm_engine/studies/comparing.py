"""What a black box would gain."""

import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from threadpoolctl import threadpool_limits

from ebm_engine.arrays import Floats
from ebm_engine.data import Fold, Rows
from ebm_engine.errors import DataError, DataWarning, ParameterError
from ebm_engine.evaluation import (
    differences,
    estimate_columns,
    few_rows_remark,
)
from ebm_engine.model import Loss
from ebm_engine.scoring import Predictions, score_rows
from ebm_engine.training import (
    ROWS_WORTH_THREADS,
    TrainingSettings,
    plan_terms,
    train,
    training_weights,
)

EBM, WITHOUT_PAIRS = "EBM", "EBM without pairs"


@dataclass(frozen=True)
class Comparison:
    """The result of `compare`.

    Attributes
    ----------
    table : DataFrame
        A line for each learner, the EBM first: its mean fit time in `seconds`, each metric, and
        `<metric>_difference` from the EBM's, all with `_lower` and `_upper` ends at 95%.
    verdict : str
        A sentence on whether a black box has a measurably lower loss.
    """

    table: pd.DataFrame = field(repr=False)
    verdict: str


def compare_learners(
    rows: Rows, settings: TrainingSettings, folds: Sequence[Fold], tell: Callable[[str], None]
) -> Comparison:
    """Compare the learners, holding each fold out from all of them alike.

    `tell` hears of each fit.
    """
    # Training a model alone need not wait for scikit-learn to load.
    from sklearn.exceptions import ConvergenceWarning

    from ebm_engine.studies.rivals import rivals

    if rows.offset is not None and rows.classes is not None:
        raise ParameterError("The other classifiers cannot take an init_score.")
    if not (folds := [fold for fold in folds if fold.held_out.any()]):
        raise DataError("No row can be held out, so there is nothing to compare on.")
    scores: dict[str, list[Floats]] = {}
    seconds: dict[str, float] = {}
    without_pairs = replace(settings, interactions=0)
    allowed = _allowed_features(rows, settings)
    # As the EBM does. On a busy machine, threads that wait for each other can take minutes.
    threads = effective_n_jobs(settings.n_jobs) if len(rows) >= ROWS_WORTH_THREADS else 1

    def timed(name: str, fit: Callable[..., Any], *arguments: Any) -> Any:
        tell(name + f", fold {number} of {len(folds)}" * (len(folds) > 1))
        start = time.perf_counter()
        with warnings.catch_warnings(), threadpool_limits(threads):
            for harmless in (ConvergenceWarning, DataWarning):
                warnings.simplefilter("ignore", harmless)
            fitted = fit(*arguments)
        seconds[name] = seconds.get(name, 0) + (time.perf_counter() - start) / len(folds)
        return fitted

    for number, fold in enumerate(folds, 1):  # noqa: B007 (`timed` reads it)
        training, test = rows.take(fold.training), rows.take(fold.held_out)
        for name, own_settings in ((EBM, settings), (WITHOUT_PAIRS, without_pairs)):
            model = timed(name, train, training, own_settings).model
            scores.setdefault(name, []).append(score_rows(model, test).scores)
        weighted = replace(training, weights=training_weights(training, settings))
        for rival in rivals(model):
            if rival.is_installed:
                scores.setdefault(rival.name, []).append(
                    timed(rival.name, rival.fit, model, weighted, allowed, threads)(test)
                )

    held_out = rows.take(np.concatenate([np.flatnonzero(fold.held_out) for fold in folds]))
    found = differences(
        held_out, [Predictions(model, np.concatenate(parts)) for parts in scores.values()]
    )
    black_boxes = [rival.name for rival in rivals(model) if rival.is_black_box]
    table = pd.DataFrame(
        {"learner": name, "black_box": name in black_boxes, "seconds": seconds[name]}
        | estimate_columns(own | {f"{metric}_difference": one for metric, one in gaps.items()})
        for name, (own, gaps) in zip(scores, found, strict=True)
    )
    absent = " and ".join(name for name in black_boxes if name not in scores)
    remark = f" Not installed: {absent}. They come with the `compare` extra." * bool(absent)
    verdict = _verdict(table, model.loss) + few_rows_remark(len(held_out))
    return Comparison(table, verdict + remark)


def _allowed_features(rows: Rows, settings: TrainingSettings) -> list[int]:
    """List the features that the EBM may use, so that no rival gets one that was dropped."""
    plan = plan_terms(list(rows.features.columns), settings, rows.classes is not None)
    named = {*plan.mains, *(feature for pair in plan.listed_pairs for feature in pair)}
    return sorted(named) if named and not plan.pair_count else list(range(rows.features.shape[1]))


def _verdict(table: pd.DataFrame, loss: Loss) -> str:
    metric, name, boxes = loss.metric.key, loss.full_name, table[table["black_box"]]
    better = boxes[boxes[f"{metric}_difference_upper"] < 0]
    best = (better if len(better) else boxes).nsmallest(1, metric).iloc[0]
    own = table[metric].iloc[0] or np.nan
    gap, lower, upper = (
        best[f"{metric}_difference{end}"] / own for end in ("", "_lower", "_upper")
    )
    size = (
        f"{abs(gap):.1%} {'lower' if gap < 0 else 'higher'} than the EBM's "
        f"(95% interval {lower:+.1%} to {upper:+.1%})"
    )
    if len(better):
        return f"{best['learner']} is measurably better: its {name} is {size}."
    return (
        f"No black box here is measurably better. The best is {best['learner']}, whose {name} is "
        f"{size}."
    )
