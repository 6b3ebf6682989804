"""The public interface, as one line for each fact that a compiled program depends on.

Run this file to add new facts to the record of what has been promised. It never removes any.
"""

import re

from library import LIBRARY, ROOT, declarations, ffi, lib
from programs import succeed

RECORD = ROOT / "tests/promises/interface.txt"


def exported():
    symbols = succeed("nm", "--dynamic", "--defined-only", LIBRARY).stdout
    return set(re.findall(r" T (\w+)@@SOFTACL_1$", symbols, re.MULTILINE))


def declared():
    return set(re.findall(r"\b((?:acl|Acl|softacl)\w+)\s*\((?!\s*\*)", declarations()))


def facts():
    for name in dir(lib):
        value = getattr(lib, name)
        if isinstance(value, int):
            yield f"constant {name} {value}"
        else:
            yield f"function {name} {ffi.typeof(value).cname}"
    for name in ffi.list_types()[0]:
        kind = ffi.typeof(name)
        if kind.kind == "struct" and kind.fields:
            yield f"struct {name} {ffi.sizeof(kind)}"
            for field, member in kind.fields:
                yield f"field {name}.{field} {member.offset} {member.type.cname}"
        else:
            yield f"type {name} {kind.kind}"


def promised():
    return set(RECORD.read_text().splitlines())


if __name__ == "__main__":
    RECORD.write_text("".join(f"{line}\n" for line in sorted(promised() | set(facts()))))
