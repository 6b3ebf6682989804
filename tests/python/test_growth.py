"""Memory grows with what is live, never with the length of the run."""

import pytest
from programs import PROGRAMS, SANITIZERS, build, succeed

pytestmark = pytest.mark.skipif(bool(SANITIZERS), reason="sanitizers hold on to freed memory")


@pytest.fixture(scope="module")
def peak_kib(tmp_path_factory):
    program = build(PROGRAMS / "growth.c", tmp_path_factory.mktemp("growth"))
    return lambda *work, **variables: int(succeed(program, *work, **variables).stdout.split()[1])


@pytest.mark.parametrize("check", ["0", "1"])
def test_memory_is_flat_over_100000_decode_steps(peak_kib, check):
    short = peak_kib("steps", 10_000, SOFTACL_CHECK=check)
    # A leak of 6 bytes a step would show.
    assert peak_kib("steps", 100_000, SOFTACL_CHECK=check) < short + 512


@pytest.mark.parametrize(
    ("kind", "count"), [("blocks", 10_000), ("streams", 100), ("tasks", 6_000)]
)
def test_ten_times_as_many_take_at_most_ten_times_the_memory(peak_kib, kind, count):
    assert peak_kib(kind, 10 * count) < 11 * peak_kib(kind, count) + 1024
