"""The sections on a model's limits, and on how to reproduce it."""

import shlex
from collections.abc import Iterator

from dashboard.charts.validation.blocks import Block, Cell, Grid, Items, Text
from dashboard.charts.validation.rows import origins
from ebm_engine.model import WITHOUT_INIT_SCORE, installed_versions
from ebm_engine.studies import Validation
from ebm_engine.text import all_of, count

_FEW_TEST_ROWS, _FEW_CASES = 1000, 100


def limits(validation: Validation) -> Iterator[Block]:
    yield Items([*_own_limits(validation), *_usual_limits(validation)])


def _own_limits(validation: Validation) -> Iterator[str]:
    evidence, model = validation.evidence, validation.model
    if not (test := evidence.test):
        yield "This report has no test rows, so it does not show how the model does on new ones."
    else:
        if not evidence.is_test_given and not (model.recipe and model.recipe.time):
            yield (
                "The test rows come from the same time as the training rows. Nothing here shows "
                "how the model does on later ones."
            )
        rarest = (
            len(test.rows)
            if model.classes is None
            else min(int((test.rows.codes == k).sum()) for k in range(len(model.classes)))
        )
        if len(test.rows) < _FEW_TEST_ROWS or rarest < _FEW_CASES:
            cases = f", and the rarest class has {rarest:,}" * (model.classes is not None)
            yield (
                f"The test set has only {count(len(test.rows), 'row')}{cases}. A check can miss a "
                "fault that more rows would show."
            )
        yield (
            "If the test rows guided the choice of features, settings or edits, their figures "
            "are too kind. The model does not record that."
        )
    used = [model.features[at] for at in model.used_features]
    if dates := [model.title(one.name) for one in used if one.kind == "date"]:
        yield (
            f"The model uses the date {all_of(dates)}. Every later date gets the effect of the "
            "last one, so no trend goes on."
        )
    file = model.schema.training_file
    if file and file.options.leave_out:
        yield (
            f"Rows where {' or '.join(file.options.leave_out)} were left out. The model is not "
            "validated for them, but it will still score them."
        )
    if model.settings.get("class_weight"):
        yield "The classes were weighted in training, so its probabilities are not true chances."
    if model.schema.needs_init_score:
        has_offset = evidence.samples and all(
            one.rows.offset is not None for one in evidence.samples
        )
        yield (
            "The model needs each row's init_score to predict."
            if has_offset
            else WITHOUT_INIT_SCORE
        )


def _usual_limits(validation: Validation) -> Iterator[str]:
    yield (
        "The effects are associations in the training data, not causes. Features that move "
        "together share the credit."
    )
    yield (
        "A number beyond the training range gets the effect of the nearest end, and a level that "
        "training did not see has no effect. The section on data lists what was seen."
    )
    yield "The model holds no effect of three or more features together."
    yield (
        "This report cannot tell whether the rows stand for those that the model will be used "
        "on, or whether the outcome was recorded correctly."
    )
    yield (
        "It lists no rows, but a value or a group that one row has shows that row's outcome. "
        "Keep it as confidential as the data."
    )


def reproduction(validation: Validation) -> Iterator[Block]:
    evidence, model = validation.evidence, validation.model
    recorded = model.provenance and model.provenance.table
    hashes = {"The model file": validation.sha256}
    for name, origin in origins(evidence).items():
        own = f"{name}'s file" + f", {origin.name}" * bool(origin.name)
        hashes[own] = origin.sha256 or "none, as the rows were given in memory"
        if origin.table_hash:
            hashes[f"{name}'s values, as read for this report"] = origin.table_hash
    hashes["The table's values, as read for training"] = recorded or "not recorded"
    yield Grid(
        "hashes",
        ["What", "SHA-256"],
        [[name, Cell(text, style="code")] for name, text in hashes.items()],
    )
    trained, now = model.provenance.versions if model.provenance else {}, installed_versions()
    lines = [
        [
            name,
            trained.get(name, "not recorded"),
            Cell(
                now.get(name, "absent"),
                is_marked=name in trained and trained[name] != now.get(name),
            ),
        ]
        for name in {**now, **trained}
    ]
    yield Grid("versions", ["Software", "Trained the model", "Wrote this report"], lines)
    seed = model.settings.get("random_state")
    yield Text(
        f"The seed (random_state) is {seed}. With the same versions, it gives the same model on "
        "one machine; another processor can round differently."
        if isinstance(seed, int)
        else "No seed was fixed, so training again gives a slightly different model."
    )
    yield from _commands(validation)


def _commands(validation: Validation) -> Iterator[Block]:
    evidence, model = validation.evidence, validation.model
    training, test = (
        (one.origin.name or usual) if one else None
        for one, usual in ((evidence.training, "training.csv"), (evidence.test, "test.csv"))
    )
    if model.recipe:
        yield Text(
            "With the model file as model.json, this trains it again with the same choices and "
            "edits:",
            "lead",
        )
        yield Text(
            shlex.join(
                ["ebm", "retrain", "model.json", training or "training.csv", "--out", "again.json"]
            ),
            "code",
        )
        if model.test_metrics and model.test_metrics.before_refit:
            yield Text("That holds test rows out. This model was then refitted on all rows.")
    else:
        yield Text(
            (
                "With the model file as model.json, this fits it again on the same rows, "
                "weights and init_score, without any edits:"
            ),
            "lead",
        )
        yield Text('sklearn.base.clone(ebm_engine.load_model("model.json")).fit(X, y)', "code")
    words = ["ebm", "validate", "model.json", *filter(None, [training])]
    flags = [
        ("--test", test if evidence.is_test_given else None),
        ("--period", validation.period if validation.stability else None),
        ("--every", validation.unit),
        *(("--fairness", one.column) for one in validation.by_groups),
    ]
    words += [word for flag, value in flags if value for word in (flag, value)]
    words += ["--challengers"] * bool(validation.challengers)
    yield Text("This measures it again. The answers to findings are not in the model file.", "lead")
    yield Text(shlex.join([*words, "--out", "validation.html"]), "code")
