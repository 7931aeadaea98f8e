"""How far an active run has come, in words and as a list of stages."""

from dash import html

from dashboard.storage.status import RunState, Status
from dashboard.ui.components.jobs import waiting_text
from dashboard.wording import STAGE_NAMES
from ebm_engine.text import number_text
from ebm_engine.training import CHOOSING, COMPILING, STAGES


def stage_readout(status: Status) -> str:
    if status.state == RunState.WAITING:
        return waiting_text(status.place)
    done = len(status.study_lines)
    stage = STAGE_NAMES.get(status.stage or "", status.stage)
    return f"{stage or (f'{done} done' if done else 'Starting')} · {status.seconds:.0f} s"


def loss_readout(status: Status) -> str:
    is_waiting = status.state == RunState.WAITING
    said = [waiting_text(status.place) if is_waiting else f"{status.seconds:.1f} s"]
    if status.stage == COMPILING:
        said.append("this happens once, and takes under a minute")
    for point in status.curve[-1:]:
        losses = {"training": point["training_loss"], "validation": point["validation_loss"]}
        said += [
            f"{name} {status.loss_name} {number_text(loss, 5)}"
            for name, loss in losses.items()
            if loss is not None
        ]
    return " · ".join(said)


def training_stages(status: Status) -> list[html.Li]:
    stages = [
        stage for stage in STAGES if stage not in (COMPILING, CHOOSING) or stage == status.stage
    ]
    now = stages.index(status.stage) if status.stage in stages else -1
    states = ["done"] * now + ["busy"] * (now >= 0) + [""] * len(stages)
    return [
        html.Li(STAGE_NAMES[stage], className=state)
        for stage, state in zip(stages, states, strict=False)
    ]
