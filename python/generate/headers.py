"""Reads the functions, structs and integer types that the public headers declare."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

HEADERS = ("acl.h", "acl_base.h", "acl_rt.h", "acl_mdl.h", "acl_aipp.h", "ops/acl_dvpp.h")


@dataclass(frozen=True)
class Variable:
    """A parameter, a member or a result."""

    base: str
    name: str
    const: bool
    pointers: int
    extents: tuple[str, ...]


@dataclass(frozen=True)
class Function:
    name: str
    result: Variable
    parameters: list[Variable]


def variable(text: str) -> Variable:
    if text.strip() == "...":  # A format's arguments. The binding passes one string.
        text = "const char *text"
    extents = tuple(re.findall(r"\[(\w*)\]", text))
    *words, name = re.findall(r"\w+", text.partition("[")[0])
    base = " ".join(word for word in words if word != "const")
    return Variable(base, name, "const" in words, text.count("*"), extents)


def members(body: str) -> list[Variable]:
    found = []
    for statement in body.split(";")[:-1]:
        first, *others = statement.split(",")
        found.append(variable(first))
        found += [variable(f"{found[-1].base} {other}") for other in others]
    return found


class Headers:
    def __init__(self, include: Path) -> None:
        text = "".join((include / "acl" / name).read_text("utf-8") for name in HEADERS)
        text = re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", text)
        text = re.sub(r"(?m)^#.*", "", text)
        self.enums = set(re.findall(r"typedef enum[^;]*?\}\s*(\w+);", text))
        self.handles = set(re.findall(r"typedef void \*(\w+);", text))
        self.opaque = set(re.findall(r"typedef struct \w+ (\w+);", text))
        structs = re.findall(r"typedef struct \w+ \{(.*?)\}\s*(\w+);", text, re.S)
        self.structs = {name: members(body) for body, name in structs}
        self.functions = []
        for head, rest in re.findall(r"ACL_FUNC_VISIBILITY\s([^;(]*)\(([^;]*)\);", text):
            parameters = [variable(p) for p in rest.split(",") if p.strip() != "void"]
            self.functions.append(Function(variable(head).name, variable(head), parameters))
