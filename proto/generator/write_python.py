"""Writes the Python SDK's declarations, laid out as ruff would."""

import textwrap
from collections.abc import Iterable, Iterator

from interface import Enum, Interface, InterfaceError, Type

_WIDTH = 100
_TYPES = {
    "void": "None",
    "double": "c.c_double",
    "size_t": "c.c_size_t",
    "int32_t": "c.c_int32",
    "uint32_t": "c.c_uint32",
    "int64_t": "c.c_int64",
    "uint64_t": "c.c_uint64",
    "code": "CODE",
    "key": "c.c_int32",
    "field": "Field",
}
# The enums that have methods get them from these classes, which are written by hand.
_BASES = {"Axes": "AxesBase", "Change": "ChangeBase"}


def write_python(interface: Interface, notice: str) -> dict[str, str]:
    """Gives each file's text, by its path within the package."""

    def file(lines: Iterable[str]) -> str:
        return "\n".join((f"# {notice}", *lines, ""))

    return {
        "_constants.py": file(_constants(interface)),
        "_declarations.py": file(_declarations(interface)),
    }


def _constants(interface: Interface) -> Iterator[str]:
    yield f"import enum\n\nfrom ambit._enum_bases import {', '.join(_BASES.values())}\n"
    for constant in interface.constants:
        yield f"{constant.name} = {constant.value}"
    for enum in interface.enums:
        yield from _enum(enum)


def _enum(enum: Enum) -> Iterator[str]:
    style = enum.style
    public = "python" in style.public_in
    is_flag = public and style.is_mask
    base = "enum.Flag" if is_flag else _BASES.get(style.python, "enum.IntEnum")
    yield f"\n\nclass {style.python}({base}):"
    if public and enum.doc:
        yield f"{_docstring(enum.doc)}\n"
    if is_flag:
        yield "    NOTHING = 0"
    for constant in enum.constants:
        if constant.name == "OK":  # Python raises only failures.
            continue
        value = f"0x{constant.value:X}" if style.is_mask else constant.value
        yield f"    {constant.name} = {value}"
        if public and constant.doc:
            yield _docstring(constant.doc)


def _docstring(doc: str) -> str:
    return textwrap.indent(textwrap.fill(f'"""{doc}"""', _WIDTH - 4), "    ")


def _declarations(interface: Interface) -> Iterator[str]:
    yield "import ctypes as c\n\nfrom ambit._library import CODE, Field, Handle, declare"
    for handle in interface.handles:
        yield f'\n\nclass {handle.capitalize()}Handle(Handle, kind="{handle}"): ...'
    yield "\n"
    for function in interface.functions:
        if function.name.endswith("_free"):  # Each handle's class declares its own.
            continue
        types = (function.result, *(parameter.type for parameter in function.parameters))
        arguments = [f'"{function.name}"', *(_type(kind, interface) for kind in types)]
        line = f"declare({', '.join(arguments)})"
        exploded = "".join(f"    {argument},\n" for argument in arguments)
        yield line if len(line) <= _WIDTH else f"declare(\n{exploded})"


def _type(kind: Type, interface: Interface) -> str:
    if kind.name in interface.handles:
        name, pointers = f"{kind.name.capitalize()}Handle", kind.pointers - 1
    elif kind.name == "char":
        name, pointers = "c.c_char_p", kind.pointers - 1
    elif kind.name in _TYPES:
        name, pointers = _TYPES[kind.name], kind.pointers
    else:
        raise InterfaceError(f"the type {kind.name} has no name in Python")
    return "c.POINTER(" * pointers + name + ")" * pointers
