import os
from contextlib import nullcontext

import pytest

HELPERS = (
    "library aclnn aipp_support command dvpp_support models programs control_cases video_support"
)
pytest.register_assert_rewrite(*HELPERS.split())

import library  # noqa: E402

# Set by `make test-checked`.
CHECKED = bool(os.environ.get("SOFTACL_CHECK"))


@pytest.fixture(scope="session")
def findings_file(tmp_path_factory):
    """Where checked mode lists its findings, from this process and from those that it starts."""
    path = tmp_path_factory.mktemp("checked") / "report"
    path.touch()
    if CHECKED:
        os.environ["SOFTACL_CHECK_REPORT"] = str(path)
    # Blocks are freed when they are collected, which may be after their test's reset.
    with library.open_device() if CHECKED else nullcontext():
        yield path


@pytest.fixture(autouse=True)
def device(findings_file, request):
    """Every test has a current context, and starts with no messages.

    In checked mode it must cause no finding, but for the kinds that its `misuse` mark names.
    """
    known = len(findings_file.read_text())
    with library.open_device():
        library.message()
        yield
    allowed = {kind for mark in request.node.iter_markers("misuse") for kind in mark.args}
    lines = [line.split("\t") for line in findings_file.read_text()[known:].splitlines()]
    findings = {
        (line[1], line[3]) for line in lines if line[0] == "check" and line[1] not in allowed
    }
    assert not findings, sorted(findings)
