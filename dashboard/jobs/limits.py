"""What one job may use."""

import os
from dataclasses import dataclass
from typing import Self

import joblib
import psutil
import pyarrow
from threadpoolctl import threadpool_limits

from dashboard.settings import ServerSettings

_SHARE_OF_MEMORY = 0.8


@dataclass(frozen=True)
class JobLimits:
    """`slots` jobs run at once, so that their `threads` together fit the cores."""

    slots: int
    threads: int
    seconds: float
    megabytes: float

    @classmethod
    def of(cls, settings: ServerSettings) -> Self:
        slots = min(settings.max_jobs, cores := joblib.cpu_count())
        share = _SHARE_OF_MEMORY * psutil.virtual_memory().total / 1e6 / slots
        return cls(slots, cores // slots, settings.job_seconds, settings.job_megabytes or share)

    def hold_threads(self) -> None:
        """Limit the threads of the engine, the reader and the other learners in this process."""
        for variable in ("LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS"):
            os.environ[variable] = str(self.threads)
        pyarrow.set_cpu_count(self.threads)
        threadpool_limits(self.threads)

    def exceeded(self, seconds: float, pid: int | None = None) -> str | None:
        """Say which limit that process, or else this one, has passed, if any."""
        if seconds > self.seconds:
            return f"It passed the time limit of {self.seconds:,.0f} s. --job-seconds raises that."
        if psutil.Process(pid).memory_info().rss > self.megabytes * 1e6:
            return (
                f"It passed the memory limit of {self.megabytes:,.0f} MB. --job-megabytes raises "
                "that."
            )
        return None
