"""Timing commands, and the table of results."""

import resource
import statistics
import subprocess
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def seconds_of(work, command, **more):
    options = work.options(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **more)
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], check=True, **options)
    return time.perf_counter() - start


def cpu_seconds_of(work, command, **more):
    """With that of all the descendants that were waited for."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    work.run(*command, **more)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def costs_of(work, *commands, runs=5):
    """Each one's median time and peak memory. GNU time keeps our own memory out of the peak."""
    def timer(index):
        return lambda: seconds_of(
            work, ["/usr/bin/time", "-f", "%M", "-o", f"peak{index}", *commands[index]])
    seconds = interleaved({index: timer(index) for index in range(len(commands))}, runs)
    return [Cost(median, int((work / f"peak{index}").read_text()) * 1024 / 1e6)
            for index, median in seconds.items()]


def cost_of(work, *command, runs=5):
    return costs_of(work, command, runs=runs)[0]


def interleaved(measures, runs):
    """The median of each function, run in turns so that a noisy moment hits them all."""
    rounds = [{name: measure() for name, measure in measures.items()} for _ in range(runs)]
    return {name: statistics.median(one[name] for one in rounds) for name in measures}


def paired(measures, runs):
    """The median of what each function gives beyond the one named "plain" in the same turn. A
    shared machine's noise drifts by more than a small effect, so runs should be short."""
    rounds = [{name: measure() for name, measure in measures.items()} for _ in range(runs)]
    return {name: statistics.median(one[name] - one["plain"] for one in rounds)
            for name in measures}


def print_heading():
    print("| What | bprof | Beside | Ratio | Target |\n|---|---|---|---|---|", flush=True)


def report(what, unit, ours, peer=None, theirs=None, most=None):
    """One row. `most` bounds the ratio to the peer or, with no peer, the figure itself."""
    def show(number):
        return f"{number:.0f}" if number >= 100 else f"{number:.3g}"
    judged = ours / theirs if peer else ours
    beside, ratio = (f"{peer} {show(theirs)} {unit}", show(judged)) if peer else ("", "")
    target = "" if most is None else (
        f"{show(most)}{'' if peer else ' ' + unit}: {'met' if judged <= most else '**missed**'}")
    print(f"| {what} | {show(ours)} {unit} | {beside} | {ratio} | {target} |", flush=True)
