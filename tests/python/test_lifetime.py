"""Exit, fork and dlclose while work is queued."""

import pytest
from acl import BUILD
from programs import PROGRAMS, build, succeed


@pytest.fixture(scope="module")
def scenario(tmp_path_factory):
    program = build(PROGRAMS / "lifetime.c", tmp_path_factory.mktemp("lifetime"), libraries=["dl"])
    return lambda name: succeed(program, name, LD_LIBRARY_PATH=f"{BUILD}/lib64")


def test_exit_drops_queued_work_and_late_calls_still_work(scenario):
    process = scenario("exit")
    assert (process.stdout, process.stderr) == ("late=0\n", "")


def test_a_child_forked_after_threads_is_refused_at_once(scenario):
    process = scenario("fork")
    assert process.stdout == "child=507000\n"
    assert "aclrtSetDevice: this process was forked" in process.stderr


def test_a_child_forked_before_any_thread_works(scenario):
    assert scenario("early-fork").stdout == "child=0\n"


def test_state_survives_dlclose_and_is_shared_by_all_names(scenario):
    assert scenario("dlclose").stderr == ""
