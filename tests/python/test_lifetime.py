"""Exit, signals, cancellation, limits, fork and dlclose while work is queued."""

import pytest
from library import BUILD
from programs import PROGRAMS, SANITIZERS, build, succeed


@pytest.fixture(scope="module")
def scenario(tmp_path_factory):
    program = build(PROGRAMS / "lifetime.c", tmp_path_factory.mktemp("lifetime"), libraries=["dl"])
    return lambda name, **more: succeed(program, name, LD_LIBRARY_PATH=f"{BUILD}/lib64", **more)


def test_exit_drops_work_that_nobody_waits_for(scenario):
    assert scenario("exit").stderr == ""


def test_a_wait_in_an_exit_handler_gets_its_work_done(scenario):
    assert scenario("late-wait").stdout == "status=0 last=4\n"


def test_exit_in_a_signal_handler_ends_the_process(scenario):
    for _ in range(10):
        assert scenario("signal", ASAN_OPTIONS="detect_leaks=0").stderr == ""


def test_clean_up_returns_after_the_callback_thread_is_cancelled(scenario):
    assert scenario("cancel").stderr == ""


@pytest.mark.skipif(bool(SANITIZERS), reason="a sanitizer needs terabytes of address space")
@pytest.mark.parametrize("checked", ["0", "warn"])
def test_freed_memory_can_be_had_again_under_a_limit(scenario, checked):
    assert "error" not in scenario("limit", SOFTACL_CHECK=checked).stderr


def test_a_child_forked_after_threads_is_refused_at_once(scenario):
    process = scenario("fork")
    assert process.stdout == "child=507000\n"
    assert "aclrtSetDevice: this process was forked" in process.stderr


def test_a_child_forked_before_any_thread_works(scenario):
    assert scenario("early-fork").stdout == "child=0\n"


def test_state_survives_dlclose_and_is_shared_by_all_names(scenario):
    assert scenario("dlclose").stderr == ""
