"""Jobs on Celery workers. Redis carries only a run's id; the rest is on the shared volume."""

import multiprocessing
import os
import secrets
import signal
import ssl
import threading
import time
from urllib.parse import parse_qsl, urlencode, urlsplit

import celery
import redis
from celery.signals import task_received
from celery.worker.request import Request
from kombu.exceptions import OperationalError

from dashboard.jobs.launcher import Launcher, LaunchError
from dashboard.jobs.limits import JobLimits
from dashboard.jobs.runner import run_queued
from dashboard.jobs.supervisor import supervise
from dashboard.storage.processes import Process, is_alive, process_identity
from dashboard.storage.queue import Lane, Queue, Ticket
from dashboard.storage.site import Site
from dashboard.storage.status import RunState
from ebm_engine import ParameterError

_TASK, _MARK = "ebm-workbench.run", "ebm-workbench-mark"
_QUEUES = {Lane.FITS: "ebm-workbench", Lane.FILES: "ebm-workbench-files"}
_TIMEOUTS = {"socket_timeout": 3, "socket_connect_timeout": 3}
_PATIENCE_SECONDS = 10


def _verifying(redis_url: str) -> str:
    """Spell out `ssl_cert_reqs` as both clients know it. Celery would otherwise trust anyone."""
    if (parts := urlsplit(redis_url)).scheme != "rediss":
        return redis_url
    options = dict(parse_qsl(parts.query))
    wanted = options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if wanted not in ("required", "optional", "none"):
        raise ParameterError("ssl_cert_reqs in --redis-url must be required, optional or none.")
    return parts._replace(query=urlencode(options | {"ssl_cert_reqs": wanted})).geturl()


def _unreachable(error: Exception) -> LaunchError:
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__context__
    if not isinstance(cause, ssl.SSLCertVerificationError):
        return LaunchError("Redis, which holds the queue of jobs, cannot be reached.")
    return LaunchError(
        f"Redis's certificate is not trusted: {cause.verify_message.rstrip('.')}. "
        "?ssl_ca_certs=FILE in --redis-url names the authority that signed it."
    )


def _celery_app(redis_url: str) -> celery.Celery:
    app = celery.Celery("ebm-workbench", broker=_verifying(redis_url), set_as_current=False)
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_max_retries=None,
        broker_transport_options={"max_retries": 0, **_TIMEOUTS},
        worker_disable_prefetch=True,  # a busy worker must not hold jobs back from idle ones
        worker_lost_wait=0.1,  # a cancelled job ends its process, which frees the slot
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_max_tasks_per_child=1,  # as on a laptop, a job has a process to itself
        worker_enable_remote_control=False,
    )
    return app


class CeleryLauncher(Launcher):
    def __init__(self, queue: Queue, redis_url: str) -> None:
        super().__init__(queue)
        self._celery = _celery_app(redis_url)
        self._redis = redis.Redis.from_url(
            _verifying(redis_url), retry=None, decode_responses=True, **_TIMEOUTS
        )

    def _identity(self) -> str:
        """Keep a random mark in Redis, which is lost if the waiting jobs are."""
        try:
            self._redis.set(_MARK, secrets.token_hex(8), nx=True)
            return str(self._redis.get(_MARK))
        except redis.RedisError as error:
            raise _unreachable(error) from None

    def _why_lost(self, ticket: Ticket) -> str | None:
        try:
            is_kept = ticket.launcher_id == self._identity()
        except LaunchError as error:
            return str(error)
        return None if is_kept else "Redis was restarted, and lost the queue of jobs."

    def _start(self, ticket: Ticket) -> None:
        try:
            self._celery.send_task(
                _TASK, [ticket.run_id], ignore_result=True, queue=_QUEUES[ticket.lane]
            )
        except (OperationalError, redis.RedisError) as error:
            raise _unreachable(error) from None

    def trouble(self) -> str | None:
        try:
            self._identity()
        except LaunchError as error:
            return str(error)
        tickets = self._queue.tickets()
        served = {ticket.lane for ticket in tickets if ticket.status.state == RunState.RUNNING}
        waits = (time.time() - ticket.since for ticket in tickets if ticket.lane not in served)
        if max(waits, default=0) > _PATIENCE_SECONDS:
            return "No worker is taking jobs. Is `ebm worker` running?"
        return None


def run_worker(site: Site, limits: JobLimits, redis_url: str) -> None:
    """Take jobs from Redis until the process is stopped.

    A Celery worker has one pool of slots, so the lane for files has a second worker.
    """
    arguments = site, limits, redis_url, Lane.FILES, process_identity(os.getpid())
    second = multiprocessing.get_context("fork").Process(target=_serve_lane, args=arguments)
    second.start()
    try:
        _serve_lane(site, limits, redis_url, Lane.FITS, process_identity(second.pid or 0))
    finally:
        second.terminate()
        second.join()


def _serve_lane(
    site: Site, limits: JobLimits, redis_url: str, lane: Lane, partner: Process | None
) -> None:
    app = _celery_app(redis_url)

    @app.task(name=_TASK)
    def run(run_id: str) -> None:
        run_queued(site.root, run_id, limits, server=None)

    def watch(request: Request, **_: object) -> None:
        for ticket in site.queue.tickets():
            if ticket.run_id in request.args:
                supervise(ticket.folder, limits)

    def stop_with_partner() -> None:
        while is_alive(partner):
            time.sleep(1)
        os.kill(os.getpid(), signal.SIGTERM)

    task_received.connect(watch)
    threading.Thread(target=stop_with_partner, daemon=True).start()
    quiet = ["--loglevel=WARNING", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    slots = [f"--concurrency={limits.slots}", f"--queues={_QUEUES[lane]}"]
    app.worker_main(["--quiet", "worker", *slots, *quiet])
