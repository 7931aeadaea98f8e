"""Writes a release's frozen files. Every row in them is simulated here.

Run it with the release on the path, and name a folder that does not exist yet:

    PYTHONPATH=RELEASE python -P tests/released/record.py FOLDER

It made 6bd4e4f/, and uses that release's private modules. Never write that folder again: what it
proves is that the release itself wrote the files. A later release gets a folder of its own.
"""

import argparse
import gzip
import inspect
import json
import os
import pickle
import re
import shlex
import sys
import tempfile
import warnings
import zipfile
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import joblib
import numpy as np
import pandas as pd
from dashboard._jobs.limits import JobLimits
from dashboard._jobs.running import Job
from dashboard._workspace import Workspace, remedies
from dashboard._workspace.drafts import StoredDraft
from dashboard._workspace.models import dismissal
from dashboard._workspace.status import process_identity
from ebm_engine._edit import Edit, Span
from ebm_engine._recipe import Recipe
from ebm_engine._tables.options import ReadOptions
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import dashboard
from ebm_engine import ExplainableBoostingClassifier as Classifier
from ebm_engine import ExplainableBoostingRegressor as Regressor
from ebm_engine import load_model

sys.path.append(str(Path(__file__).parent))
observing = import_module("observing")

RELEASE = Path(dashboard.__file__).parent.parent
FEATURES = ["age", "income", "region"]
LICENSES, SIZES = ["Rookie", "L3", "L2", "L1"], ["small", "medium", "large"]
SMALL = {"max_bins": 16, "max_interaction_bins": 6, "outer_bags": 4}
# Each model's target, the columns that it takes besides FEATURES, and its flags.
TRAINED = {
    "binary": ("bought", "member", ""),
    "positive_sorts_first": ("status", "", "--positive churn"),
    "ordered_group": (
        "license",
        "",
        f"--order license {' '.join(LICENSES)} --positive L2 --positive L1",
    ),
    "either_level": ("plan", "", "--positive basic --positive plus"),
    "one_level": ("plan", "", "--positive basic"),
    "not_a_level": ("team", "", "--positive red"),
    "grouped_grades": ("grade", "", "--positive 4 --positive 5"),
    "threshold": ("spend", "", "--threshold >=50"),
    "multiclass": ("plan", "", ""),
    "numbered_classes": ("grade", "", ""),
    "rmse": ("spend", "", "--monotone age up"),
    "poisson_exposure": ("claims", "years joined", "--exposure years"),
    "gamma": ("spend", "", "--objective gamma"),
    "tweedie": ("cost", "", "--objective tweedie:variance_power=1.3"),
    "weights": ("bought", "weight", "--weight weight"),
    "decimal_comma": ("bought", "reading", "--missing reading 99,5 --missing region West"),
    "date_parts": ("spend", "joined", "--date-parts joined year month weekday"),
    "ordered_category": ("bought", "size", f"--order size {' '.join(SIZES)}"),
}


def simulate(rows, seed):
    rng = np.random.default_rng(seed)
    age, region = rng.integers(18, 80, rows), rng.choice(["North", "South", "East", "West"], rows)
    income, size = rng.normal(50, 12, rows).round(1), rng.integers(0, 3, rows)
    days, reading = rng.integers(0, 1400, rows), rng.normal(5, 2, rows).round(2)
    member, years = rng.random(rows) < 0.4, rng.uniform(0.2, 3, rows).round(2)
    score = (age - 49) / 20 + (income - 50) / 15 + (region == "North") * (1 + (age > 50))
    score += 0.6 * (size - 1) + (days - 700) / 900 + (reading - 5) / 3 + member - 0.8

    def noisy(*cuts):
        return np.digitize(score + rng.logistic(0, 0.7, rows), cuts)

    claims = rng.poisson(years * np.exp(score / 3))
    table = pd.DataFrame(
        {
            "age": age,
            "income": np.where(rng.random(rows) < 0.06, np.nan, income),
            "region": region,
            "size": np.take(SIZES, size),
            "member": member,
            "joined": (np.datetime64("2020-01-01") + days).astype(str),
            "reading": np.where(rng.random(rows) < 0.12, 99.5, reading),
            "weight": rng.integers(1, 5, rows) / 2,
            "years": years,
            "bought": np.take(["no", "yes"], noisy(0)),
            "status": np.take(["stay", "churn"], noisy(0.5)),
            "license": np.take(LICENSES, noisy(-1.5, 0, 1.5)),
            "plan": np.take(["basic", "free", "plus", "team"], noisy(-1.5, 0, 1.5)),
            "grade": 1 + noisy(-2, -0.7, 0.7, 2),
            "spend": rng.gamma(12, 50 * np.exp(score / 5) / 12).round(2),
            "claims": claims,
            "cost": (claims * rng.gamma(3, 30, rows)).round(2),
        }
    )
    table.loc[3, "years"], table.loc[4, "years"] = 0, np.nan
    table.loc[3, "claims"] = 0
    table["team"] = np.take(["blue", "green", "grey", "pink", "red"], table["grade"] - 1)
    return table


def new_rows():
    table = simulate(24, 1)
    table.loc[0, "region"], table.loc[1, "age"] = "Overseas", 120
    table.loc[2, "income"], table.loc[5, "region"] = np.nan, None
    return table


def keep(folder, name, document):
    (folder / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(document).encode(), mtime=0))


def names():
    def is_own(kind, name):
        owner = next((base for base in kind.__mro__ if name in vars(base)), kind)
        is_added = re.fullmatch(r"set_\w+_request", name)  # by scikit-learn
        is_documented = name in ("score", "get_params", "set_params")
        return is_documented or (owner.__module__.startswith("ebm_engine") and not is_added)

    found = {}
    for package, module in observing.PACKAGES.items():
        for name in module.__all__:
            thing, entry = getattr(module, name), {}
            if inspect.isfunction(thing) or name.startswith("Explainable"):
                entry["signature"] = observing.signature(thing)
            if inspect.isclass(thing):
                public = [base.__name__ for base in thing.__mro__]
                known = {*module.__all__, "ValueError", "UserWarning", "BaseEstimator"}
                entry["bases"] = [base for base in public[1:] if base in known]
                entry["members"] = {
                    member: observing.signature(value) if inspect.isroutine(value) else None
                    for member in sorted(observing.members(thing))
                    if is_own(thing, member)
                    for value in [getattr(thing, member, None)]
                }
            found[f"{package}.{name}"] = entry
    return found


def flags():
    """For each command, the least that it needs, and each way to give each flag."""

    def uses(action):
        if action.choices:
            return [[choice] for choice in action.choices]
        counts = {None: [1], "+": [1, 2, 3]}.get(action.nargs, [action.nargs])
        return [["0.5" if action.type is float else "1"] * count for count in counts]

    found = {}
    for name in ("serve", "worker", "inspect", "train", "predict", "export"):
        parser = argparse.ArgumentParser(add_help=False)
        import_module(f"dashboard._cli.{name}").add_arguments(parser)
        needed = [one for one in parser._actions if one.required]
        found[name] = {
            "needs": [word for one in needed for word in (*one.option_strings, *uses(one)[0])],
            "uses": [
                [flag, *values]
                for one in parser._actions
                for flag in one.option_strings
                for values in uses(one)
            ],
        }
    return found


def examples():
    found = {}
    for page in [RELEASE / "README.md", *sorted(RELEASE.glob("docs/*.md"))]:
        blocks = re.findall(r"^ *```(\w*)\n(.*?)^ *```$", page.read_text("utf-8"), re.M | re.S)
        for language, source in blocks:
            if language == "python":
                found.setdefault(page.name, []).append(source)
            for line in source.replace("\\\n", " ").splitlines() * (language == "sh"):
                if re.match(r"ebm (?!serve|worker)", line):
                    found.setdefault(page.name, []).append(shlex.split(line, comments=True)[1:])
    return found


def train(table, scratch, out, target, more, **form):
    table.to_csv(file := scratch / "training.csv", index=False, **form)
    small = [f"--{name.replace('_', '-')}={value}" for name, value in SMALL.items()]
    status, _, said = observing.ebm("train", file, "--target", target, "--out", out, *small, *more)
    assert status == 0, said


def model_files(folder, scratch):
    """Gives each model's file of new rows, and how `predict` takes them."""
    table, files, cases = simulate(500, 0), folder / "models", {}
    files.mkdir()
    new_rows().to_csv(folder / "new.csv", index=False)
    new_rows().to_csv(folder / "new_comma.csv", index=False, sep=";", decimal=",")
    for name, (target, more, words) in TRAINED.items():
        form = {"sep": ";", "decimal": ","} if name == "decimal_comma" else {}
        columns = [*FEATURES, *more.split(), target]
        if name == "poisson_exposure":
            columns.append("reading")  # for a finding
        words = [*words.split(), "--pair", "age", "region"]
        train(table[columns], scratch, files / f"{name}.json", target, words, **form)
        cases[name] = {"file": "new_comma.csv" if form else "new.csv", "how": "recipe"}

    edited = load_model(files / "binary.json").monotonize("age", True, note="Policy")
    edited.shift("region", 0.3, ["East"]).set_missing_score("income", -0.2).remove_terms("member")
    edited.set_cutoff(0.35)
    X, numbers, settings = table[FEATURES], table[["age", "income"]].to_numpy(), SMALL.copy()
    settings["interactions"] = 1
    constrained = Classifier(**settings, monotone_constraints={"age": 1}, class_weight={1: 2, 0: 1})
    offset = Regressor(**settings, objective="poisson_deviance")
    saved = {
        "edited": (edited, "recipe"),
        "python_named": (constrained.fit(X, (table["bought"] == "yes").astype(int)), "frame"),
        "python_array": (Regressor(**settings).fit(numbers, table["spend"]), "array"),
        "python_feature_names": (
            Classifier(**settings, feature_names=["age", "income"]).fit(numbers, table["plan"]),
            "array",
        ),
        "python_init_score": (
            offset.fit(X, table["claims"], init_score=np.log(table["weight"])),
            "offset",
        ),
    }
    for name, (model, how) in saved.items():
        model.save(files / f"{name}.json")
        cases[name] = {"file": "new.csv", "how": how}
    unnamed = load_model(files / "python_array.json").term_names_[:2]
    array = new_rows()[["age", "income"]].set_axis(unnamed, axis=1)
    array.to_csv(folder / "new_array.csv", index=False)
    return cases


def request_body(columns=None):
    rows = new_rows()[:6].assign(years=[1.5, 2, 0.5, 0, 1, 1]) if columns is None else columns[:6]
    return {"rows": json.loads(rows.to_json(orient="records")), "reasons": 2}


def models(folder, scratch, client):
    cases = model_files(folder, scratch)
    for name, case in cases.items():
        path, file = folder / "models" / f"{name}.json", folder / case["file"]
        model, is_unnamed = load_model(path), name == "python_array"
        case["estimator"] = observing.estimator(model, *observing.inputs(model, file, case["how"]))
        case["scored"] = "new_array.csv" if is_unnamed else case["file"]
        case["command"] = observing.scored_file(path, folder / case["scored"], scratch / "out.csv")
        case["body"] = request_body(pd.read_csv(folder / case["scored"]) if is_unnamed else None)
        case["api"] = observing.api(client, observing.import_model(client, path), case["body"])
        assert case["api"]["score"]["status"] == 200, (name, case["api"]["score"])
    return cases


def pickles(folder):
    table, files, cases = simulate(500, 0), folder / "pickles", {}
    files.mkdir()
    X, settings = table[FEATURES], SMALL | {"interactions": 1}
    classifier = Classifier(**settings).fit(X, table["bought"])
    edited = classifier.copy().flatten("age", (30, 50), note="Policy").smooth("income")
    edited.set_cutoff(0.4)
    tweedie = Regressor(**settings, objective="tweedie_deviance:variance_power=1.3")
    pipeline = make_pipeline(StandardScaler(), Classifier(**settings))
    loaded = folder / "models" / "poisson_exposure.json"
    assert json.loads(loaded.read_bytes())["findings"]
    fitted = {
        "classifier": (classifier, "frame"),
        "multiclass": (Classifier(**settings).fit(X, table["plan"]), "frame"),
        "tweedie": (tweedie.fit(X, table["cost"]), "frame"),
        "edited": (edited, "frame"),
        "loaded": (load_model(loaded), "recipe"),
        "pipeline": (pipeline.fit(table[["age", "income"]].to_numpy(), table["bought"]), "array"),
    }
    unfitted = Classifier(**settings, monotone_constraints={"age": 1}, random_state=7)
    for name, (model, how) in {**fitted, "unfitted": (unfitted, None)}.items():
        (files / f"{name}.pickle").write_bytes(pickle.dumps(model))
        if how:
            rows, more = observing.inputs(model, folder / "new.csv", how)
            observe = observing.predictions if name == "pipeline" else observing.estimator
            cases[name] = {"how": how, "seen": observe(model, rows, more)}
        # After use, so that this one also holds whatever an estimator caches.
        joblib.dump(model, files / f"{name}.joblib", compress=3)
    return {"fitted": cases, "unfitted": observing.plain(unfitted.get_params())}


def stock(store, folder):
    """Fills the workspace through the app's own jobs. Gives what certain pages must show."""
    table, limits = simulate(300, 2), JobLimits(1, 1, float("inf"), float("inf"))
    datasets, models, runs = store.datasets, store.models, store.runs

    def content(text):
        return lambda path: path.write_bytes(text.encode())

    def finish(run, state="done"):
        with patch("dashboard._jobs.running.this_machine", lambda: "recorder"):
            Job(store, run, process_identity(os.getpid()), limits).run()
        status = runs.status(run)
        assert status.state == state, status.message
        return status

    def request(data, subject, recipe, **more):
        reading = datasets.get(data).facts["reading"]
        parameters = SMALL | {"interactions": [["age", "region"]]} | more
        return runs.add(data, reading, subject, recipe, parameters)

    def made(run):
        return models.get(finish(run).model)

    def score(model, name, rows):
        run = runs.add_scoring(model, name, content(rows.to_csv(index=False)))
        finish(run)
        return run

    people = table[[*FEATURES, "reading", "license", "plan"]].to_csv(index=False)
    suggested = {"target": "license", "positive": LICENSES[2:]}
    facts = {"sample": "drivers", "about": "Simulated, 300 drivers.", "suggested": suggested}
    options = ReadOptions(columns={"license": {"order": LICENSES}})
    sample = datasets.add("Simulated drivers", content(people), options, facts)
    lines = table[FEATURES][:40].to_csv(index=False).splitlines()
    lines[20] += ",one,too many"
    ragged = datasets.add("ragged.csv", content("\n".join(lines)))
    assert datasets.get(ragged).facts["reading"] is None
    policies = table[[*FEATURES, "joined", "years", "claims"]].to_csv(index=False)
    policies = datasets.add("policies.csv", content(policies))

    features = (*FEATURES, "reading")
    recipe = Recipe("license", "classification", features, positive=LICENSES[2:])
    binary = made(request(sample, "license = L2 or above", recipe))
    plans = Recipe("plan", "classification", features)
    multiclass = made(request(sample, "plan", plans))
    failed = request(sample, "plan, constrained", plans, monotone_constraints={"age": 1})
    failure = finish(failed, "failed").message
    recipe = Recipe("claims", "regression", (*FEATURES, "joined"), exposure="years")
    claims = made(request(policies, "claims", recipe, objective="poisson_deviance"))

    finding = next(one for one in models.model(binary.id).findings if one.value == 99.5)
    remedied = made(remedies.apply_remedy(store, binary, finding))
    models.update(binary.id, dismissed=[dismissal(finding)])
    StoredDraft.of(store, remedied.id).add(Edit("flatten", ("age",), (Span(30, 50),)))
    edited = models.get(StoredDraft.of(store, remedied.id).save("Flat by policy", has_rows=True))
    made(remedies.refit(store, edited))
    StoredDraft.of(store, claims.id).add(Edit("shift", ("region",), (Span(levels=["East"]),), 0.5))
    models.rename(multiclass.id, "Plans, second try")
    imported = models.add_file("gamma.json", content((folder / "models/gamma.json").read_text()))

    verdict = finish(compared := runs.add_study(binary, "compare", folds=0)).result["verdict"]
    finish(runs.add_study(binary, "tune", seconds=2))
    finish(runs.add_study(binary, "simplify"))
    score(binary, "drivers_new.csv", new_rows())
    score(claims, "policies_new.csv", new_rows())
    score(multiclass, "plans_new.csv", new_rows().drop(columns="plan"))
    score(models.get(imported), "spend_new.csv", new_rows())
    lacking = score(binary, "lacking.csv", new_rows().drop(columns="income"))
    return {
        f"data?data={ragged}": [lines[1]],
        f"data?data={sample}": ["license", "reading"],
        f"train?data={sample}&run={failed}": [failure],
        f"summary?model={binary.id}": [finding.message, "Restore"],
        f"summary?model={edited.id}": ["Flat by policy"],
        f"compare?model={binary.id}&view=compare&run={compared}": [verdict],
        f"use?model={binary.id}&view=score&run={lacking}": ["lacking.csv", "income"],
    }


def workspace(folder, root):
    from dashboard._components.jobs import run_address

    store = Workspace(root)
    shown = stock(store, folder)
    with zipfile.ZipFile(folder / "workspace.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(root.rglob("*")):
            archive.write(path, path.relative_to(root))
    client, body = server(root), request_body()
    return {
        "data": {item.id: item.name for item in store.datasets.items()},
        "models": {
            item.id: {"name": item.name, "api": observing.api(client, item.id, body)}
            for item in store.models.items()
        },
        "runs": {
            item.id: {
                "name": item.name,
                "address": run_address(item),
                "about": item.facts.get("about"),
                "is_scored": (root / "runs" / item.id / "scored.csv").exists(),
            }
            for item in store.runs.items()
        },
        "body": body,
        "shown": shown,
    }


def server(root):
    with patch.dict(os.environ, EBM_WORKSPACE=str(root)):
        return dashboard.create_server().test_client()


def churn_model(folder, scratch):
    """The model that the examples of exports speak of."""
    table = simulate(400, 3)
    table = table.assign(contract=np.where(table["member"], "Monthly", "Yearly"))
    table = table.rename(columns={"age": "tenure", "income": "charges", "bought": "Churn"})
    columns = ["tenure", "contract", "charges", "Churn"]
    train(table[columns], scratch, folder / "churn_model.json", "Churn", [])


def main(folder, scratch):
    warnings.simplefilter("ignore")
    folder.mkdir()
    (folder / ".gitattributes").write_text("* -text\n")
    (folder / "README.md").write_text(
        f"Release {folder.name} wrote these files, through ../record.py. All data is simulated.\n"
        "Never change them or write them again.\n"
    )
    keep(folder, "names", names())
    keep(folder, "flags", flags())
    (folder / "examples.json").write_text(json.dumps(examples(), indent=1) + "\n")
    churn_model(folder, scratch)
    client = server(scratch / "served")
    keep(folder, "models", models(folder, scratch, client))
    model_id = observing.import_model(client, folder / "models" / "poisson_exposure.json")
    keep(folder, "refusals", observing.refusals(client, model_id, request_body()["rows"][0]))
    keep(folder, "pickles", pickles(folder))
    keep(folder, "workspace", workspace(folder, scratch / "workspace"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
