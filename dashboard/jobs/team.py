"""Jobs on Celery workers. Redis carries only a run's id; the rest is on the shared volume."""

import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

import celery
import redis
from dash import CeleryManager
from kombu.exceptions import OperationalError

from dashboard.jobs.manager import RESULT_SECONDS, Launcher, QueueError
from dashboard.storage.queue import Queue, Ticket

_TIMEOUTS = {"socket_timeout": 3, "socket_connect_timeout": 3}
_UNREACHABLE = "Redis, which holds the queue of jobs, cannot be reached."


class TeamManager(Launcher, CeleryManager):
    def __init__(self, queue: Queue, find_run: Callable[[str], Path], redis_url: str) -> None:
        tasks = celery.Celery("ebm-workbench", broker=redis_url, backend=redis_url)
        tasks.conf.update(
            task_default_queue="ebm-workbench",
            task_ignore_result=True,
            result_expires=RESULT_SECONDS,
            task_publish_retry=False,
            broker_connection_max_retries=None,
            broker_transport_options={"max_retries": 0, **_TIMEOUTS},
            worker_disable_prefetch=True,  # a busy worker must not hold jobs back from idle ones
            worker_lost_wait=0.1,  # a cancelled job ends its process, which frees the slot
            worker_cancel_long_running_tasks_on_connection_loss=False,
            worker_max_tasks_per_child=1,  # as on a laptop, a job has a process to itself
            worker_enable_remote_control=False,
            result_backend_transport_options={"retry_policy": {"max_retries": 0}},
        )
        self._redis = redis.Redis.from_url(redis_url, retry=None, **_TIMEOUTS)
        super().__init__(queue, find_run, tasks)

    def _keeper(self) -> str:
        """A random mark in Redis, which is lost if the waiting jobs are."""
        try:
            self._redis.set("ebm-workbench-mark", secrets.token_hex(8), nx=True)
            return repr(self._redis.get("ebm-workbench-mark"))
        except redis.RedisError:
            raise QueueError(_UNREACHABLE) from None

    def _why_lost(self, ticket: Ticket) -> str | None:
        try:
            is_kept = ticket.keeper == self._keeper()
        except QueueError as error:
            return str(error)
        return None if is_kept else "Redis was restarted, and lost the queue of jobs."

    def _start(self, job_fn: Any, *arguments: Any) -> None:
        try:
            job_fn.delay(*arguments)
        except (OperationalError, redis.RedisError):
            raise QueueError(_UNREACHABLE) from None
