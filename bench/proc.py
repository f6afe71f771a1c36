"""What Linux tells of a process."""

from pathlib import Path
import re


def resident(pid: int | None, *, peak: bool = False) -> float:
    """Return a process's resident memory in MB, now or at its peak."""
    field = "VmHWM" if peak else "VmRSS"
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6
