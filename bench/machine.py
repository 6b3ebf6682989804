"""The facts about the machine and the peers that go with every figure."""

import os
import platform
from functools import cache
from pathlib import Path

# Each peer adds itself when it is loaded, so these are the versions that really ran.
versions: dict[str, str] = {}


@cache
def cpu_facts() -> dict[str, str]:
    first_cpu = Path("/proc/cpuinfo").read_text().split("\n\n")[0]
    pairs = (line.partition(":") for line in first_cpu.splitlines())
    return {name.strip(): value.strip() for name, _, value in pairs}


def cpu_name() -> str:
    facts = cpu_facts()
    if "model name" not in facts:
        return f"{platform.machine()} (part {facts.get('CPU part', 'unknown')})"
    # Virtual machines often hide the product's name, but not these numbers.
    virtual = ", virtual" if cpu_has("hypervisor") else ""
    numbers = f"family {facts.get('cpu family')}, model {facts.get('model')}{virtual}"
    return f"{facts['model name']} ({numbers})"


def cpu_has(flag: str) -> bool:
    return flag in cpu_facts().get("flags", "").split()


def core_count() -> int:
    return len(os.sched_getaffinity(0))
