"""softacl on one thread, timed in the rounds of a process in which it has more.

A process has one thread count, so a second process builds the same trial, and runs a batch
whenever it is asked to. It sleeps in between.
"""

import ctypes
import gc
import json
import os
import subprocess
import sys
from functools import cache

from bench.launch import decode_options, encode_options
from bench.options import Options
from bench.trial import Candidate


@cache
def single_thread_process(options: Options) -> "subprocess.Popen[str]":
    """It ends when this process does, which closes the pipe."""
    command = [sys.executable, "-m", "bench.single_thread", encode_options(options)]
    environment = {**os.environ, "SOFTACL_THREADS": "1"}
    pipe = subprocess.PIPE
    return subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, text=True)


def current_cpu() -> int:
    return int(ctypes.CDLL(None).sched_getcpu())


def on_one_thread(options: Options, trial: str, entry: str) -> list[Candidate]:
    worker = single_thread_process(options)

    def run(calls: int) -> float:
        assert worker.stdin and worker.stdout
        print(json.dumps([trial, entry, calls, current_cpu()]), file=worker.stdin, flush=True)
        return float(worker.stdout.readline())

    run(1)
    return [Candidate(run, None)]


def serve(options: Options) -> None:
    # The cases import this module.
    from bench.cases import all_trials
    from bench.device import Device

    trials = all_trials(Device(options))
    trial = next(trials)
    candidates: dict[str, Candidate] = {}
    for request in sys.stdin:
        name, entry, calls, cpu = json.loads(request)
        os.sched_setaffinity(0, [cpu])  # Virtual CPUs differ in speed, so take the asker's.
        if trial.name != name:
            trial, candidates = next(t for t in trials if t.name == name), {}
            gc.collect()
        if entry not in candidates:
            (candidates[entry],) = trial.entries[entry]()
        print(candidates[entry].run(calls), flush=True)


if __name__ == "__main__":
    serve(decode_options(sys.argv[1]))
