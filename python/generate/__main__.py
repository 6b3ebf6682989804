"""python -m generate SOURCE C_FILE PACKAGE: writes the regular functions, and their stubs."""

from __future__ import annotations

import ast
import sys
from pathlib import Path

from .headers import Headers, Variable
from .rules import ADDRESS, LEFT_OUT, TEXT, Binding, bind, letter, snake_case

# The hand-written file of each module.
FILES = {"top": "__init__.py", "rt": "rt.py", "mdl": "mdl.py", "media": "media.py"}
NOTICE = "Written by python/generate from the public headers."


def field(kind: str) -> str:
    """The member of py_value that holds a value of this letter."""
    return {ADDRESS: "address", TEXT: "text", "f": "real", "d": "real"}.get(
        kind, "signed_value" if kind.islower() else "unsigned_value"
    )


def python_type(kind: str | None) -> str:
    return {None: "dict[str, Any]", TEXT: "str", "f": "float", "d": "float"}.get(kind, "int")


def to_python(headers: Headers, value: Variable, expression: str) -> str:
    kind = letter(headers, value)
    return f"py_from_{field(kind)}({expression})" if kind else f"from_{value.base}(&{expression})"


def member_to_python(headers: Headers, member: Variable, count: str) -> str:
    """`count` is the member that says how much of an array is valid."""
    value = f"self->{member.name}"
    if not member.extents:
        return to_python(headers, member, value)
    if member.base == "char":
        return f"py_from_text({value})"
    width = member.extents[1] if len(member.extents) > 1 else 0
    item = f"from_{member.base}, sizeof({member.base})"
    return f"py_from_array({value}, self->{count}, {width}, {item})"


def struct_code(headers: Headers, name: str) -> str:
    items, count = [], ""
    for member in headers.structs[name]:
        count = member.name if member.name.endswith("Count") else count
        if not member.pointers:
            items.append(f'"{member.name}", {member_to_python(headers, member, count)}')
    return f"""
__attribute__((unused)) static PyObject *from_{name}(const void *value)
{{
    const {name} *self = value;
    return Py_BuildValue("{{{"sN" * len(items)}}}", {", ".join(items)});
}}
"""


def argument(binding: Binding, parameter: Variable) -> str:
    if parameter.name not in binding.inputs:
        return f"&out.{parameter.name}"
    kind = binding.inputs[parameter.name]
    value = f"call.in[{list(binding.inputs).index(parameter.name)}].{field(kind)}"
    is_callback = kind == ADDRESS and not parameter.pointers and not parameter.extents
    return f"({parameter.base})(uintptr_t){value}" if is_callback else value


def parameter_names(binding: Binding) -> list[str]:
    return [snake_case(name) for name in binding.inputs]


def function_code(headers: Headers, binding: Binding) -> str:
    function, outputs = binding.function, binding.outputs
    call = f"{function.name}({', '.join(argument(binding, p) for p in function.parameters)})"
    values = [to_python(headers, output, f"out.{output.name}") for output in outputs]
    if letter(headers, function.result):
        call = f"__auto_type result = {call}"
        values.append(to_python(headers, function.result, "result"))
    fields = " ".join(f"{o.base} {'*' * o.pointers}{o.name};" for o in outputs)
    name = f"acl.{binding.module}.{binding.name}".replace(".top", "")
    names = ", ".join(f'"{name}"' for name in [name, *parameter_names(binding)])
    returned = f'Py_BuildValue("{"N" * len(values)}", {", ".join(values)})'
    return f"""
static PyObject *call_{function.name}(PyObject *Py_UNUSED(module), PyObject *arguments)
{{
    static const char *const names[] = {{{names}}};
    py_arguments call;
    {f"struct {{ {fields} }} out; memset(&out, 0, sizeof out);" if outputs else ""}
    if (!py_enter(&call, arguments, "{"".join(binding.inputs.values())}", names))
        return NULL;
    {call};
    py_leave(&call);
    {"if (result) memset(&out, 0, sizeof out);" if outputs else ""}
    return {returned if len(values) > 1 else values[0] if values else "py_none()"};
}}
"""


def exported_name(binding: Binding) -> str:
    return binding.function.name if binding.raw else binding.name


def table_code(module: str, bindings: list[Binding]) -> str:
    rows = []
    for binding in bindings:
        name, c_name = exported_name(binding), binding.function.name
        signature = ", ".join(["$module", *parameter_names(binding), "/"])
        doc = f"{name}({signature})\\n--\\n\\nCalls {c_name}."
        rows.append(f'    {{"{name}", call_{c_name}, METH_VARARGS, "{doc}"}},\n')
    return f"\nPyMethodDef py_{module}_functions[] = {{\n{''.join(rows)}    {{0}},\n}};\n"


def stub(headers: Headers, binding: Binding) -> str:
    kinds = {TEXT: "str", "f": "SupportsFloat", "d": "SupportsFloat"}
    types = [kinds.get(kind, "SupportsIndex") for kind in binding.inputs.values()]
    parameters = [f"{name}: {kind}" for name, kind in zip(parameter_names(binding), types)]
    results = [python_type(letter(headers, output)) for output in binding.outputs]
    kind = letter(headers, binding.function.result)
    results.append({None: "None", TEXT: "str | None"}.get(kind, python_type(kind)))
    result = f"tuple[{', '.join(results)}]" if len(results) > 1 else results[0]
    listed = ", ".join([*parameters, "/"] if parameters else [])
    return f"def {exported_name(binding)}({listed}) -> {result}: ...\n"


def hand_written(folder: Path) -> set[str]:
    return {
        f"{module}.{node.name}"
        for module, file in FILES.items()
        for node in ast.parse((folder / file).read_text("utf-8")).body
        if isinstance(node, ast.FunctionDef)
    }


def main(source: Path, c_file: Path, package: Path) -> None:
    headers, written = Headers(source / "include"), hand_written(source / "python/acl")
    bindings = [bind(headers, f, written) for f in headers.functions if not LEFT_OUT.match(f.name)]
    code = [f'// {NOTICE}\n#include "functions.h"\n']
    code += [struct_code(headers, name) for name in headers.structs]
    code += [function_code(headers, binding) for binding in bindings]
    for module in [*FILES, "raw"]:
        own = [b for b in bindings if module == ("raw" if b.raw else b.module)]
        code.append(table_code(module, own))
        imports = f"# {NOTICE}\nfrom typing import Any, SupportsFloat, SupportsIndex\n\n"
        stubs = "".join(stub(headers, binding) for binding in own)
        (package / f"_{module}.pyi").write_text(imports + stubs, "utf-8")
    c_file.write_text("".join(code), "utf-8")


main(*map(Path, sys.argv[1:]))
