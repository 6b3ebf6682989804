"""Replays the fuzzers' seeds and kept findings through their targets, built without libFuzzer."""

import runpy
import subprocess

import pytest
from library import BUILD, ROOT

FUZZ = ROOT / "tests/fuzz"
TARGETS = sorted(path.stem.removeprefix("fuzz_") for path in FUZZ.glob("fuzz_*.c"))


def verdicts(target, files):
    command = [BUILD / f"tests/fuzz_{target}", *files]
    process = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60)
    lines = process.stdout.splitlines()
    assert process.returncode == 0, f"at {files[len(lines) :][:1]}:\n{process.stderr}"
    assert len(lines) == len(files)
    return lines


@pytest.mark.misuse("host-access", "unsupported")
@pytest.mark.parametrize("target", TARGETS)
def test_seeds_are_accepted_and_findings_stay_fixed(target, tmp_path):
    runpy.run_path(str(FUZZ / "seeds.py"))["write"](target, tmp_path)
    seeds = sorted((tmp_path / target).iterdir())
    assert seeds
    assert verdicts(target, seeds) == [f"accepted {seed}" for seed in seeds]

    (tmp_path / "cut").write_bytes(seeds[0].read_bytes()[:20])
    findings = sorted(FUZZ.glob(f"findings/{target}/*"))
    assert verdicts(target, [tmp_path / "cut", *findings])[0].startswith("refused")
