"""Telling whether the process behind a run is still there."""

import socket
from pathlib import Path

import psutil

Process = tuple[int, float]  # an id and a start time, as ids alone get reused


def this_machine() -> str:
    """Name the host and its process namespace, as containers can share a host name."""
    return f"{socket.gethostname()} {Path('/proc/self/ns/pid').resolve().name}"


def process_identity(pid: int) -> Process | None:
    """Return None if no such process is running."""
    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else (pid, process.create_time())
    except psutil.Error:
        return None


def is_alive(identity: Process | None) -> bool:
    found = identity and process_identity(identity[0])
    return bool(identity and found and abs(found[1] - identity[1]) < 5)  # clocks get adjusted
