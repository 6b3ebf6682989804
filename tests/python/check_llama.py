"""llama.cpp's own test suite, and its text, on softacl. `make test-llama` builds what it needs."""

import csv
import os
import re
import subprocess
import time
from collections import ChainMap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from library import BUILD

from bench import llama

THREADS = len(os.sched_getaffinity(0))
PROMPT = "One, two, three, four,"
# Cases that llama.cpp's Ascend back end claims and gets wrong by itself, as patterns of the
# operator and of the parameters.
ITS_OWN_FAULTS = {
    "MUL_MAT_.*": "skip=1",  # It passes the index -1.
    "CONCAT": "type=(q|iq|tq|mx|nv)",  # It treats blocks as elements.
    "SET_ROWS": "type_src=f16,type_dst=f32",  # It labels FLOAT16 data as FLOAT.
    "ADD": "type=f8_e4m3",  # It passes the type -1.
    "GET_ROWS": "type=q8_0.*vs0=1",  # It looks for a view's scales in the wrong place.
    "TIMESTEP_EMBEDDING": r"dim=\d*[13579]\b",  # Its concatenation is one too long.
    "FLASH_ATTN_EXT": "mask_ne23",  # It ignores a mask's heads, and passes too few batches.
    "SWIGLU_CLAMP": "type=bf16",  # It rounds between two steps.
}
# Its sine and cosine tables do not grow with the head size, so a later case would overrun them.
ONE_PER_PROCESS = ".*ROPE.*"


def backend_ops(chip, *arguments, back_end="CANN0"):
    """Returns the cases that the back end claims, each with its failure or with ""."""
    command = [llama.BUILD / "bin/test-backend-ops", "-b", back_end, "--output", "csv", *arguments]
    environment = os.environ | {
        "LD_LIBRARY_PATH": llama.library_path(BUILD, chip),
        # The 310P build claims BF16 cases, which that chip refuses, so no chip is named for it.
        "SOFTACL_SOC": {"910B": "Ascend910B1", "310P": ""}[chip],
        "TEST_ARG_HARDWARE_CONCURRENCY": "1",  # Several of these processes run at once.
    }
    process = subprocess.run(command, env=environment, capture_output=True, text=True)
    lines = [line[line.find('"') :] for line in process.stdout.splitlines() if '","' in line]
    rows = [row for row in csv.DictReader(lines) if row["supported"] == "1"]
    cases = {f"{row['op_name']}({row['op_params']})": row["error_message"] for row in rows}
    if process.returncode < 0:
        cases[f"The case after {lines[-1:]}"] = process.stderr[-1500:] or "no message"
    return cases


def operator_names():
    """The suite cannot list its fused operators, so their names are read from its source."""
    source = llama.MODELS / "source"
    text = "".join(
        (source / f).read_text() for f in ("ggml/src/ggml.c", "tests/test-backend-ops.cpp")
    )
    return sorted(set(re.findall(r'"([A-Z][A-Z0-9_]+)"', text)))


@pytest.mark.parametrize(("chip", "least"), [("910B", 7000), ("310P", 4800)])
def test_its_suite_passes(chip, least):
    apart = "|".join([*ITS_OWN_FAULTS, ONE_PER_PROCESS])
    names = [f"^{name}$" for name in operator_names() if not re.fullmatch(apart, name)]
    runs = [("-o", "|".join(names[first::8])) for first in range(8)]
    runs += [("-o", f"^{name}$", "-p", f"^(?!.*({bad}))") for name, bad in ITS_OWN_FAULTS.items()]
    # The support mode lists no fused cases.
    alone = backend_ops(chip, "support", "-o", "^ROPE$") | backend_ops(
        chip, "-o", "_ROPE|ROPE_S", back_end="CPU"
    )
    runs += [("-o", case) for case in alone]
    with ThreadPoolExecutor(THREADS) as pool:
        cases = ChainMap(*pool.map(lambda run: backend_ops(chip, *run), runs))
    failures = [f"{case}: {failure}" for case, failure in cases.items() if failure]
    print(
        f"\n{len(cases) - len(failures)} distinct cases passed for the {chip}", *failures, sep="\n"
    )
    assert not failures
    assert len(cases) >= least


@pytest.fixture(scope="module")
def reference():
    text, lead = llama.Llama(BUILD, "F16", "cpu", THREADS).text(PROMPT, 32)
    assert lead > 0.1, "the prompt has a near tie"
    return text


@pytest.mark.parametrize("variant", ["910B", "310P", "graph"])
def test_greedy_tokens_equal_the_cpu_back_ends(reference, variant):
    assert llama.Llama(BUILD, "F16", "npu", THREADS, variant).text(PROMPT, 32)[0] == reference


@pytest.mark.parametrize("variant", ["910B", "graph"])
@pytest.mark.parametrize("weights", ["F16", "Q8_0", "Q4_0"])
def test_it_counts_on_and_checked_mode_finds_nothing(weights, variant, tmp_path):
    report = tmp_path / "report"
    report.touch()
    settings = {"SOFTACL_CHECK": "warn", "SOFTACL_CHECK_REPORT": str(report)}
    model = llama.Llama(BUILD, weights, "npu", THREADS, variant, **settings)
    assert model.text(PROMPT, 32)[0].startswith(" five, six, seven,")
    model.close()
    assert model.process.returncode == 0
    assert not [line for line in report.read_text().splitlines() if line.startswith("check")]


def test_memory_is_near_the_cpu_back_ends_and_flat_and_an_idle_process_sleeps():
    ours, peer = (llama.Llama(BUILD, "F16", where, THREADS) for where in ("npu", "cpu"))
    for model in ours, peer:
        model.ask("decode 1 1")
        Path(f"/proc/{model.process.pid}/clear_refs").write_text(
            "5"
        )  # Forgets the peak of loading.
        model.ask("decode 100 1")
    peak, early = ours.kibibytes("VmHWM"), ours.kibibytes("VmRSS")
    ours.ask("decode 2000 1")
    growth, ratio = ours.kibibytes("VmRSS") - early, peak / peer.kibibytes("VmHWM")
    print(f"\nPeak memory: {ratio:.2f} times the CPU back end's; growth: {growth} KiB")
    # With any device, llama.cpp keeps the embedding table on the host too: 49,152 rows of 576
    # halves.
    assert peak - 49152 * 576 * 2 / 1024 <= 1.15 * peer.kibibytes("VmHWM")
    assert growth < 0.02 * early

    def switches():
        tasks = Path(f"/proc/{ours.process.pid}/task").glob("*/status")
        return [line for task in tasks for line in task.read_text().splitlines() if "ctxt" in line]

    time.sleep(0.5)
    before = switches()
    time.sleep(0.5)
    assert switches() == before
