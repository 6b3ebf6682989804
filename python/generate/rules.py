"""How a C call becomes a function of the acl module."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .headers import Function, Headers, Variable

PREFIXES = {
    "aclrt": "rt.",
    "aclmdl": "mdl.",
    "acldvpp": "media.dvpp_",
    "aclvdec": "media.vdec_",
    "aclvenc": "media.venc_",
    "acl": "top.",
}
NAMES = {
    "aclrtGetVersion": "top.get_version",
    "aclrtGetSocName": "top.get_soc_name",
    "aclrtSetCurrentContext": "rt.set_context",
    "aclrtGetCurrentContext": "rt.get_context",
    "aclrtUnSubscribeReport": "rt.unsubscribe_report",
}
# No Python form of these is known: host functions, capture, virtual memory, configuration handles
# and operator descriptions.
LEFT_OUT = re.compile(
    "aclrtLaunchHostFunc|aclmdlRI.*|aclrt(.*(Physical|MemAddress|Granularity)|(M|Unm)apMem)"
    "|aclmdl.*(Config.*|Execute(Async)?V2|OpDesc)"
)

# The letters of acl_native/values.h.
SCALARS = {
    "int8_t": "b",
    "uint8_t": "B",
    "int16_t": "h",
    "aclFloat16": "H",
    "int": "i",
    "int32_t": "i",
    "aclError": "i",
    "uint32_t": "I",
    "int64_t": "q",
    "uint64_t": "Q",
    "size_t": "Q",
    "float": "f",
    "double": "d",
}
ADDRESS, TEXT = "P", "s"


@dataclass(frozen=True)
class Binding:
    function: Function
    module: str
    name: str
    # A hand-written function has the name. It reaches the call in acl._raw, where every pointer is
    # an address.
    raw: bool
    inputs: dict[str, str]  # Each parameter's letter.
    outputs: list[Variable]


def snake_case(name: str) -> str:
    """A run of capitals is one word, and digits stay with the word before them."""
    words = re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+", name.replace("EnType", "Entype"))
    return "_".join(words).lower()


def python_name(name: str) -> str:
    prefix = next(prefix for prefix in PREFIXES if name.startswith(prefix))
    return NAMES.get(name, PREFIXES[prefix] + snake_case(name[len(prefix) :]))


def letter(headers: Headers, value: Variable) -> str | None:
    """Says how a value crosses as it stands, or None if it does not."""
    if value.extents or value.pointers > 1:
        return None
    if value.pointers:
        if value.base == "char" and value.const:
            return TEXT
        return ADDRESS if value.base in {"void", *headers.opaque} else None
    if value.base in headers.handles:
        return ADDRESS
    return "i" if value.base in headers.enums else SCALARS.get(value.base)


def target(pointer: Variable) -> Variable:
    return Variable(pointer.base, pointer.name, False, pointer.pointers - 1, pointer.extents)


def is_output(headers: Headers, parameter: Variable) -> bool:
    if parameter.const or parameter.extents or not parameter.pointers:
        return False
    return parameter.base in headers.structs or bool(letter(headers, target(parameter)))


def bind(headers: Headers, function: Function, hand_written: set[str]) -> Binding:
    full_name = python_name(function.name)
    raw, inputs, outputs = full_name in hand_written, {}, []
    for parameter in function.parameters:
        kind = letter(headers, parameter)
        if kind or raw:
            inputs[parameter.name] = kind or ADDRESS
        elif is_output(headers, parameter):
            outputs.append(target(parameter))
        else:
            raise SystemExit(
                f"{function.name}: no rule covers {parameter.name}; write {full_name} in "
                "python/acl, or add the call to LEFT_OUT in python/generate/rules.py"
            )
    module, _, name = full_name.partition(".")
    return Binding(function, module, name, raw, inputs, outputs)
