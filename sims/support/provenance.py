"""The software and hardware that a result was measured with."""

import os
import platform
from importlib import metadata
from pathlib import Path


def versions(*packages: str) -> dict[str, str]:
    """The versions of Python and of those of `packages` that are installed. Imports none of them."""
    found = {"python": platform.python_version()}
    for name in ("paper-checks", *packages):
        for distribution in metadata.distributions(name=name):
            found.setdefault(name, distribution.version)
    return found


def machine() -> dict[str, str | int]:
    """The kind of machine, without anything that identifies it or its user."""
    return {
        "system": platform.system(),
        "architecture": platform.machine(),
        "processor": _processor(),
        "cores": cores(),
    }


def cores() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _processor() -> str:
    description = Path("/proc/cpuinfo")  # platform.processor() is empty on Linux
    lines = description.read_text().splitlines() if description.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(models, None) or platform.processor()
