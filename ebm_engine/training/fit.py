"""The recipe: bin, draw bags, boost main effects, try pairs, keep useful ones, blend, finish."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ebm_engine.arrays import Flags, Floats
from ebm_engine.data import Rows
from ebm_engine.model import Bins, Feature, Loss, Model, Provenance, installed_versions
from ebm_engine.training import progress
from ebm_engine.training.bag_models import BagModels
from ebm_engine.training.bags import draw_bags
from ebm_engine.training.banded import spread_over_bins
from ebm_engine.training.blending import blend_with_smooth_fit, may_blend
from ebm_engine.training.boosted_terms import BoostedTerm, allocate_scores
from ebm_engine.training.checks import check_monotone_target
from ebm_engine.training.evaluation import Evaluator
from ebm_engine.training.finish import finish_terms
from ebm_engine.training.main_terms import bin_columns
from ebm_engine.training.outcome import Outcome, standardise
from ebm_engine.training.pairing import choose_pairs
from ebm_engine.training.plan import Plan, plan_terms
from ebm_engine.training.pruning import drop_weak_pairs
from ebm_engine.training.settings import MAX_INTERACTION_BINS, TrainingSettings
from ebm_engine.training.stage import boost_stage, settle_bands
from ebm_engine.training.state import RowState
from ebm_engine.training.workers import Workers


class Fit(NamedTuple):
    """A Fit is a trained model, with what is needed to rebuild its bags.

    `by_bag` and `left_out` are as `BagModels.around` takes them. `out_of_bag` has each row's score
    from the bags that left it out, and `evidence` is the log likelihood that those scores gained.
    `bins` has the fitted rows' bins, for the features that training has binned as a model does.
    """

    model: Model
    by_bag: list[Floats]
    left_out: Flags
    out_of_bag: Floats
    evidence: float
    stopped: bool
    bins: Bins

    def bags(self) -> BagModels:
        return BagModels.around(self.model, self.by_bag, self.left_out)


def fit_model(
    rows: Rows,
    loss: Loss,
    settings: TrainingSettings,
    observer: progress.Observer | None,
    given: Mapping[str, Feature],
) -> Fit:
    """Fit the terms that are not kept. The `given` features keep their bins."""
    original = Outcome(loss, rows.target, rows.weights, rows.offset, rows.groups)
    plan = plan_terms(list(rows.features.columns), settings, loss.classifies)
    check_monotone_target(rows, plan)
    outcome, units = standardise(original)
    reporter = progress.Reporter(observer, outcome.loss, units, settings.outer_bags)
    rng = settings.generator()
    with Workers(settings.n_jobs) as workers:
        reporter.enter(progress.BINNING)
        features, every_main = bin_columns(rows, plan, settings, given, workers)
        bags = draw_bags(outcome, settings.outer_bags, settings.validation_size, rng)
        state = RowState(outcome, bags, workers)
        evaluator = Evaluator(state)

        def boost(stage: str, terms: Sequence[BoostedTerm]) -> None:
            if not reporter.stopped:
                reporter.enter(stage)
                boost_stage(state, evaluator, terms, settings, rng, reporter.after_sweep)

        def boost_useful(offered: Sequence[BoostedTerm]) -> list[BoostedTerm]:
            """Try all the pairs, drop the weak ones, and let the others take over their work."""
            boost_stage(state, evaluator, offered, settings, rng, reporter.after_sweep)
            safe, grown = offered[: len(plan.kept_pairs)], _grown(offered, plan)
            kept = [*safe, *drop_weak_pairs(grown[len(safe) :], mains, state, evaluator)]
            if 0 < len(kept) < len(grown):
                boost(progress.PAIRS, kept)
            elif not reporter.stopped:  # so that the observer hears the loss without the others
                reporter.enter(progress.PAIRS)
                reporter.after_sweep(evaluator, 0, True)
            return kept

        allocate_scores(every_main, outcome.classes, len(bags.in_bag))
        reporter.mains = mains = [every_main[position] for position in plan.mains]
        boost(progress.MAINS, mains)
        if not reporter.stopped:
            settle_bands(state, evaluator, mains, settings)

        pairs: list[BoostedTerm] = []
        if (plan.listed_pairs or plan.pair_count) and not reporter.stopped:
            # Stand-ins take up what a kept shape leaves, or its pairs would undo an edit to it.
            if stand_ins := [every_main[position] for position in plan.kept_mains]:
                boost(progress.MAINS, stand_ins)
                mains = mains + stand_ins
            reporter.enter(progress.RANKING)
            most_bins = min(settings.max_interaction_bins, MAX_INTERACTION_BINS)
            pairs = choose_pairs(
                features, every_main, plan, state, evaluator.residuals(), most_bins, rng
            )
            allocate_scores(pairs, outcome.classes, len(bags.in_bag))
            if plan.at_most and pairs and evaluator.validates and not reporter.stopped:
                pairs = boost_useful(pairs)
            else:
                boost(progress.PAIRS, pairs)
                pairs = _grown(pairs, plan) if plan.at_most else pairs

        own = [*(every_main[position] for position in plan.mains), *pairs]  # no stand-ins
        if not reporter.stopped and may_blend(state, evaluator, own, settings):
            blend_with_smooth_fit(state, evaluator, own, features, every_main, settings)
            reporter.after_sweep(evaluator, 0, True)

        reporter.enter(progress.FINISHING)
        residuals = evaluator.residuals()
        evidence = evaluator.evidence(evaluator.evaluate(), residuals.noise)
        finished, intercept, by_bag = finish_terms(
            mains + pairs, state, residuals, original, units, settings.min_samples_leaf
        )
    for at, term in enumerate(terms := list(finished)):
        terms[at], by_bag[at + 1] = spread_over_bins(
            term, by_bag[at + 1], features, rows.features, outcome.weights
        )
    out_of_bag = units.scores(residuals.scores, original)
    if loss.share_below is not None:  # the kink that training rounded off has moved the percentile
        shift = loss.baseline(rows.target, rows.weights, out_of_bag)
        intercept, out_of_bag = intercept + shift, out_of_bag + shift
    schema, parameters = rows.schema.with_features(features), settings.parameters(loss.classifies)
    model = Model(features, tuple(terms), intercept, loss, schema, rows.classes)
    model = replace(model, settings=parameters, provenance=Provenance(installed_versions()))
    bins = {
        at: main.axes[0].codes
        for at, main in enumerate(every_main)
        if not (main.is_banded or features[at].name in given)
    }
    return Fit(model, by_bag, bags.left_out(), out_of_bag, evidence, reporter.stopped, bins)


def _grown(pairs: Sequence[BoostedTerm], plan: Plan) -> list[BoostedTerm]:
    """Leave out the pairs that boosting left at zero, unless the plan keeps them."""
    return [pair for pair in pairs if pair.scores.any() or pair.features in plan.kept_pairs]
