"""`pytest --softacl-check` runs in checked mode, and fails the test that caused a finding."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest


class Findings:
    """Reads the report that this process, and those that it starts, append to."""

    def __init__(self, config: pytest.Config) -> None:
        folder = tempfile.TemporaryDirectory(prefix="softacl-")
        config.add_cleanup(folder.cleanup)
        self.path = Path(folder.name, "report")
        self.path.touch()
        self.offset = 0
        self.messages: dict[tuple[str, ...], str] = {}
        self.outside_tests: list[str] = []
        os.environ.update(SOFTACL_CHECK="warn", SOFTACL_CHECK_REPORT=str(self.path))

    def take(self) -> list[str]:
        with self.path.open("rb") as file:
            file.seek(self.offset)
            lines = [line for line in file if line.endswith(b"\n")]
        self.offset += sum(map(len, lines))
        found = {}
        for line in lines:
            if line.startswith(b"check\t"):
                _, kind, _, call, place, message, *_ = line.decode(errors="replace").split("\t")
                key = kind, call, place
                # A repeat has no message of its own.
                self.messages[key] = message or self.messages.get(key, "")
                found[key] = f"check[{kind}]: {call}: {self.messages[key]}\n    at: {place}"
        return list(found.values())

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self) -> None:
        self.outside_tests += self.take()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        report, findings = (yield).get_result(), self.take()
        if findings and report.failed:
            report.sections.append(("softacl findings", "\n".join(findings)))
        elif findings:
            report.outcome, report.longrepr = "failed", "\n".join(findings)
            vars(report).pop("wasxfail", None)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self.outside_tests += getattr(node, "workeroutput", {}).get("softacl", [])

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.outside_tests += self.take()
        getattr(session.config, "workeroutput", {})["softacl"] = self.outside_tests
        if self.outside_tests and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.outside_tests:
            terminalreporter.section("softacl findings outside the tests", red=True)
            terminalreporter.line("\n".join(self.outside_tests))


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--softacl-check",
        action="store_true",
        help="run in softacl's checked mode, and fail each test that causes a finding",
    )


def switch_on(config: pytest.Config) -> None:
    if config.pluginmanager.has_plugin("softacl-findings"):
        return
    if "libsoftacl" in Path("/proc/self/maps").read_text(errors="replace"):
        raise pytest.UsageError(
            "--softacl-check comes too late: a plug-in has already loaded softacl, which may have "
            "read its settings; import acl or softacl in conftest.py or in the tests instead"
        )
    config.pluginmanager.register(Findings(config), "softacl-findings")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """The library reads its settings once, so they are set before any conftest.py runs."""
    if early_config.known_args_namespace.softacl_check:
        switch_on(early_config)
