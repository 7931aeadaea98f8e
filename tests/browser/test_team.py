"""The team server in a browser, and each of its parts killed in the middle of training."""

import psutil
import pytest
import redis
import requests
from analyst import Analyst, eventually
from axe import serious_violations
from provider import claims_of, provider
from selenium.webdriver import Keys
from stack import Stack
from stocked import CSV, ENDLESS, add_data, add_run

from dashboard.storage import Workspace
from ebm_engine import load_model, read_table
from ebm_engine.training import warm_up


@pytest.fixture(scope="module")
def issuer():
    with provider() as state:
        yield state


@pytest.fixture(scope="module")
def idle_stack(issuer, tmp_path_factory):
    warm_up()
    stack = Stack(tmp_path_factory.mktemp("team"), issuer.settings)
    yield stack
    stack.stop()


@pytest.fixture
def stack(idle_stack):
    idle_stack.start()
    yield idle_stack
    for ticket in idle_stack.site.queue.tickets():
        (ticket.folder / "cancel").touch()
    assert "C-00" not in idle_stack.log.read_text()


@pytest.fixture
def sign_in(browser, issuer, stack):
    def as_user(name):
        issuer.claims, known = claims_of(name), set(stack.site.root.glob("users/*"))
        analyst = Analyst(browser, stack.address)
        analyst.open("")
        analyst.sees(f"{name}@example.org", "#account")
        analyst.settle()
        for folder in set(stack.site.root.glob("users/*")) - known:
            analyst.stored = Workspace(folder, stack.site.queue)
        return analyst

    return as_user


def test_a_user_trains_shares_and_scores_by_token(sign_in, issuer, stack, saved):
    owner = sign_in("owner")
    owner.prepare(file := saved(CSV), "bought")
    owner.train()
    (item,) = owner.stored.models.items()
    model = load_model(owner.stored.models.file(item.id))
    for page, chart in {"summary": "importance", "features": "shape", "pairs": "heatmap"}.items():
        owner.go_to(page)
        owner.plot(chart)
    owner.go_to("rows")
    row = read_table(file).frame[:1]
    owner.plot("contributions", f"{model.predict_proba(row)[0, 1]:.1%}")
    owner.go_to("use")
    owner.find("#file-picker").send_keys(str(file))
    owner.sees("600 rows scored", "#score-result")
    assert len(owner.download("#download-scored").read_text().splitlines()) == 601

    owner.go_to("workspace")
    owner.click("#token-make")
    token = {"Authorization": f"Bearer {eventually(lambda: owner.texts('#token-secret'))[0]}"}
    route, rows = (
        f"{stack.address}/api/models/{item.id}/score",
        row.astype(object).where(row.notna(), None),
    )
    answer = requests.post(route, json={"rows": rows.to_dict("records")}, headers=token).json()
    assert answer["rows"][0]["probabilities"]["yes"] == model.predict_proba(row)[0, 1]
    assert serious_violations(owner.driver) == []
    owner.click("#tokens button", "Revoke")
    eventually(lambda: requests.post(route, headers=token).status_code == 401)
    owner.type("#stored-model .share input", "Colleague@example.org" + Keys.ENTER)
    owner.sees("shared with colleague@example.org", "#toast")
    owner.find("#sign-out").click()  # the page goes, so there is nothing to wait for on it
    eventually(lambda: "You have signed out." in owner.texts("main p"))
    assert issuer.signed_out == ["id-owner"]

    colleague = sign_in("colleague")
    colleague.go_to("features")
    colleague.plot("shape")
    colleague.go_to("rows")
    colleague.sees("The rows are not here")
    colleague.go_to("workspace")
    colleague.sees("None yet", "#stored-data")
    colleague.sees("read-only, by owner@example.org", "#stored-model")
    queue = redis.Redis.from_url(stack.redis_url)
    assert not any(b"ebm_session" in (queue.dump(key) or b"") for key in queue.scan_iter())


def start_endless_run(analyst, seed=0):
    data = next((item.id for item in analyst.stored.datasets.items()), None) or add_data(
        analyst.stored
    )
    run = add_run(analyst.stored, data, **ENDLESS, random_state=seed)
    analyst.launch(run)
    analyst.driver.execute_script(
        "workbench.navigate(arguments[0])", f"train?data={data}&run={run}"
    )
    eventually(lambda: run in [ticket.run_id for ticket in analyst.stored.runs.queue.tickets()])
    return run


def job_of(analyst, run):
    eventually(lambda: analyst.stored.runs.status(run).curve, 90)
    return psutil.Process(analyst.stored.runs.status(run).process[0])


def stop_and_keep(analyst):
    analyst.sees("validation log loss", "#run-readout", 90)
    eventually(lambda: analyst.find("#run-stop").is_enabled())
    analyst.find("#run-stop").click()
    analyst.sees("Stopped and kept", "#run-result")


def test_a_killed_job_and_a_killed_worker(sign_in, stack):
    analyst = sign_in("patient")
    job_of(analyst, start_endless_run(analyst)).kill()
    analyst.sees("This run died before it finished", "#run-ending")
    analyst.find(".run-again").click()
    analyst.sees("validation log loss", "#run-readout", 60)
    worker = job_of(analyst, analyst.stored.runs.items()[0].id).ppid()
    stack.kill(next(name for name, process in stack.processes.items() if process.pid == worker))
    analyst.sees("Nothing stored was lost", "#run-ending")
    analyst.find(".run-again").click()
    stop_and_keep(analyst)


def test_training_goes_on_without_the_web_process(sign_in, stack, browser):
    analyst = sign_in("steady")
    job = job_of(analyst, start_endless_run(analyst))
    stack.kill("web")
    analyst.sees("The server cannot be reached", "#offline")
    stack.start()
    eventually(lambda: not analyst.texts("#offline"))
    analyst.sees("validation log loss", "#run-readout")
    assert job.is_running()
    stop_and_keep(analyst)
    assert browser.get_logs()  # the refused requests


def test_without_redis_running_jobs_go_on_and_waiting_ones_say_why_not(sign_in, stack):
    analyst = sign_in("busy")
    running = [start_endless_run(analyst, seed) for seed in (1, 2)]
    jobs = [job_of(analyst, run) for run in running]
    assert len({job.ppid() for job in jobs}) == 2
    start_endless_run(analyst, 3)
    analyst.sees("Waiting, number 1 in the queue", "#run-readout")
    stack.kill("redis")
    analyst.sees("Redis, which holds the queue of jobs, cannot be reached", "#run-ending")
    analyst.sees("cannot be reached", "#running")
    analyst.stored.runs.signal(running[0], "stop")
    eventually(analyst.stored.models.items)
    stack.start()
    analyst.find(".run-again").click()
    stop_and_keep(analyst)
    analyst.go_to("jobs")
    analyst.click("#jobs button", "Cancel")
    analyst.sees("Nothing is running", "#jobs")
    eventually(lambda: not jobs[1].is_running())
