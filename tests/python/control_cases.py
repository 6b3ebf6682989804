"""Mistakes, each with a control case that is right, in one new process in checked mode.

A case is a function whose last argument is `wrong`, the kind of its finding, and words of that.
"""

import os
import re

from library import in_new_process, open_device


def run_with_control(cases, *arguments):
    with open_device():
        for case, _, _ in cases:
            for wrong in False, True:
                case(*arguments, wrong)
                os.write(2, b"\f")


def assert_only_mistakes_are_found(cases, runner, *arguments):
    """`runner` is a module-level function that hands `cases` to run_with_control."""
    settings = {"SOFTACL_CHECK": "warn", "SOFTACL_SOC": "Ascend310P3"}
    parts = in_new_process(runner, *arguments, **settings).stderr.split("\f")
    for (_, kind, words), control, mistake in zip(cases, parts[:-1:2], parts[1::2], strict=True):
        assert control == "", words + control
        assert set(re.findall(r"check\[(.*?)\]", mistake)) == {kind}, mistake
        assert words in mistake
