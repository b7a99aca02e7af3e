"""Taking measurements, and printing them."""

import contextlib
import os
import re
import statistics
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HERALD = os.environ.get("HERALD", str(ROOT / "build/herald"))
LINE = "{:<58} {:>12} {:>12} {:>7}  {}"
HEADING = LINE.format("FIGURE (MEDIAN)", "HERALD", "BASELINE", "RATIO", "TARGET")
Samples = Sequence[float]


def written(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:.{0 if value >= 100 or float(value).is_integer() else 1 if value >= 10 else 2}f} {unit}".strip()


@dataclass
class Bench:
    rows: set[str]
    runs: int
    rest_seconds: int
    size: float
    failed: bool = False

    def sized(self, count: int) -> int:
        return max(1, round(count * self.size))

    @contextlib.contextmanager
    def guard(self, name: str) -> Iterator[None]:
        """Reports a failure, and goes on."""
        try:
            yield
        except Exception:
            self.failed = True
            traceback.print_exc()
            print(LINE.format(name, "FAILED", "", "", ""), flush=True)

    def row(self, name: str, measure: Callable[[], object]) -> None:
        if name in self.rows:
            with self.guard(name):
                measure()

    def in_turns(self, *measures: Callable[[], float], times: int = 1) -> list[list[float]]:
        """The samples of each. They alternate, so that other load on the machine falls on all alike."""
        rounds = [[measure() for measure in measures] for _ in range(self.runs * times)]
        return [list(samples) for samples in zip(*rounds, strict=True)]


def show(name: str, unit: str, herald: Samples, baseline: Samples = (), target: str = "") -> None:
    ours, theirs, ratio = statistics.median(herald), "", ""
    if baseline:
        middle = statistics.median(baseline)
        theirs, ratio = written(middle, unit), f"{ours / middle:.2f}x"
    print(LINE.format(name, written(ours, unit), theirs, ratio, target).rstrip(), flush=True)


def p99(samples: Samples) -> list[float]:
    return [statistics.quantiles(samples, n=100, method="inclusive")[-1]]


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def memory(pid: int, field: str = "VmRSS") -> float:
    """In MiB. VmHWM is the peak, and RssAnon the part that no other process can share."""
    return int(re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def show_memory(name: str, pid: int, target: str) -> None:
    show(f"{name}: RSS", "MiB", [memory(pid)], target=target)
    show("  at its peak", "MiB", [memory(pid, "VmHWM")])
    show("  not backed by files", "MiB", [memory(pid, "RssAnon")])


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
