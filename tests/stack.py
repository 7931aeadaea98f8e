"""A whole team server on loopback: Redis, gunicorn with two processes, and two workers."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import redis
import requests
from analyst import eventually
from programs import require

from dashboard.storage.site import Site

ROOT = Path(__file__).parent.parent
EBM = [sys.executable, "-c", "import sys; from dashboard.cli import main; sys.exit(main())"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _answers(ask):
    with suppress(OSError, redis.RedisError):
        return ask()


class Stack:
    """It is served under a prefix. `processes` are by name: redis, web, worker 1 and worker 2."""

    def __init__(self, folder, settings):
        self._redis_port, self._port, self._folder = free_port(), free_port(), folder
        self.address, self.site = f"http://127.0.0.1:{self._port}/tools/ebm", Site(folder / "site")
        self.processes, self.log = {}, folder / "log.txt"
        own = {"workspace": self.site.root, "public_url": self.address, "max_jobs": 1}
        own["redis_url"] = self.redis_url = f"redis://127.0.0.1:{self._redis_port}/0"
        variables = {f"EBM_{name.upper()}": str(value) for name, value in (settings | own).items()}
        self._environment = os.environ | variables

    def _command(self, name):
        if name == "redis":
            place = ["--bind", "127.0.0.1", "--port", str(self._redis_port), "--dir", self._folder]
            return [require("Redis"), *place, "--save", ""]
        if name == "web":
            flags = ["--workers", "2", "--threads", "4", "--bind", f"127.0.0.1:{self._port}"]
            return [
                sys.executable,
                "-m",
                "gunicorn",
                *flags,
                "--no-control-socket",
                "dashboard:create_server()",
            ]
        return [*EBM, "worker"]

    def start(self):
        """Start whatever is not running."""
        for name in ("redis", "web", "worker 1", "worker 2"):
            if name not in self.processes or self.processes[name].poll() is not None:
                with self.log.open("a") as log:
                    self.processes[name] = subprocess.Popen(
                        self._command(name),
                        cwd=ROOT,
                        env=self._environment,
                        stdout=log,
                        stderr=log,
                        start_new_session=True,
                    )
        eventually(lambda: _answers(redis.Redis.from_url(self.redis_url).ping))
        eventually(lambda: _answers(lambda: requests.get(f"{self.address}/healthz").ok), 90)

    def kill(self, name):
        """Kill it with all its processes, as when a machine is lost."""
        with suppress(ProcessLookupError):
            os.killpg(self.processes[name].pid, signal.SIGKILL)
        self.processes[name].wait()

    def stop(self):
        for name in self.processes:
            self.kill(name)
