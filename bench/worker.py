"""The process that measures one part of the benchmark. launch.py gives it its environment."""

import gc
import sys
from fnmatch import fnmatchcase
from pathlib import Path

from bench import machine
from bench.cases import all_trials
from bench.device import Device
from bench.launch import decode_options
from bench.options import ONE_THREAD, Options
from bench.results import Results
from bench.timing import measure
from bench.trial import Comparison


def is_selected(comparison: Comparison, options: Options) -> bool:
    wanted = any(fnmatchcase(comparison.case, pattern + "*") for pattern in options.patterns)
    return wanted and (options.peers or not comparison.needs_peer)


def measure_part(options: Options) -> Results:
    device = Device(options)
    results = Results()
    gc.disable()  # It would interrupt the peers that loop in Python.
    for trial in all_trials(device):
        if comparisons := [c for c in trial.comparisons if is_selected(c, options)]:
            if sys.stderr.isatty():
                print(f"\033[K{trial.name}", end="\r", file=sys.stderr)
            results.merge(measure(trial, comparisons, options))
            trial.entries.clear()  # They hold its buffers.
            gc.collect()
    results.setup = {"CPU": machine.cpu_name(), "Cores": str(machine.core_count())}
    if options.part == ONE_THREAD:
        results.setup["ISA"] = device.isa
    results.setup["Sizes"] = "tiny" if options.tiny else "full"
    results.setup |= {"softacl": device.version, **machine.versions}
    return results


if __name__ == "__main__":
    measure_part(decode_options(sys.argv[1])).save(Path(sys.argv[2]))
