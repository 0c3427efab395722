"""Writes the Python SDK's constants, columns, exceptions, declarations and exports."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from interface import Enum, Interface, InterfaceError, Type
from schema import Field, Schema, camel_case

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
_DTYPES = {"fixed64": "uint64", "uint64": "uint64", "uint32": "uint32", "sint32": "int32"}
_DTYPES |= {"double": "float64", "bool": "bool_", "Surface": "uint8", "string": "object_"}
# Classes that only annotations and other classes need.
_HIDDEN = {"Callbacks", "WatchEditor"}
# What else catches an error.
_BUILT_IN = {"INVALID_ARGUMENT": "ValueError", "DEADLINE_EXCEEDED": "TimeoutError"}
_BUILT_IN |= {"NOT_FOUND": "LookupError", "UNAVAILABLE": "ConnectionError"}
_BASE_ERROR = '''

class AmbitError(Exception):
    """What the server or the library refused, with its own message."""

    code: ClassVar[Code] = Code.UNKNOWN

    @property
    def message(self) -> str:
        """Starts with the field at fault, if there is one."""
        return str(self)'''
_AFTER_ERRORS = '''

class ClosedError(FailedPreconditionError):
    """The client, world or subscription has been closed."""


_BY_CODE = {int(error.code): error for error in AmbitError.__subclasses__()}


def error_for(code: int, message: str) -> AmbitError:
    return _BY_CODE.get(code, UnknownError)(message)'''


def write_python(
    interface: Interface, schema: Schema, package: Path, notice: str
) -> dict[str, str]:
    """Gives each file's text, by its path within the package."""

    def file(lines: Iterable[str]) -> str:
        return "\n".join((f"# {notice}", "# ruff: noqa", "# fmt: off", *lines, ""))

    [codes] = (enum for enum in interface.enums if enum.style.python == "Code")
    errors = file(_errors(codes))
    return {
        "__init__.py": file(_exports(interface, package, errors)),
        "_declarations.py": file(_declarations(interface)),
        "_schema.py": file([*_constants(interface, codes), *_columns(schema)]),
        "errors.py": errors,
    }


def _exports(interface: Interface, package: Path, errors: str) -> Iterator[str]:
    """The package exports the public enums, and the public classes of its public modules."""
    texts = {path.stem: path.read_text(encoding="utf-8") for path in package.glob("[a-z]*.py")}
    texts["errors"] = errors
    homes = {
        enum.style.python: "_schema" for enum in interface.enums if "python" in enum.style.public_in
    }
    for module, text in texts.items():
        homes |= dict.fromkeys(set(re.findall(r"^class ([A-Z]\w*)", text, re.M)) - _HIDDEN, module)
    homes["DEFAULT_ADDRESS"] = "client"
    yield '"""The client of ambit, a spatial query server. Start with Client or LocalServer."""'
    yield "\nfrom ambit import laps, orientations\nfrom ambit._library import lib as _lib"
    yield from sorted(f"from ambit.{module} import {name}" for name, module in homes.items())
    yield "\n__version__: str = _lib.ambit_version().decode()\n\n__all__ = ["
    yield from (f'    "{name}",' for name in sorted([*homes, "laps", "orientations"]))
    yield "]"


def _errors(codes: Enum) -> Iterator[str]:
    yield '"""An exception for each status code."""\n\nimport enum\nfrom typing import ClassVar'
    failures = codes.constants[1:]
    yield from _enum(replace(codes, constants=failures))
    yield _BASE_ERROR
    for code in failures:
        bases = f"AmbitError, {_BUILT_IN[code.name]}" if code.name in _BUILT_IN else "AmbitError"
        yield f"\n\nclass {camel_case(code.name)}Error({bases}):\n{_docstring(code.doc)}\n"
        yield f"    code = Code.{code.name}"
    yield _AFTER_ERRORS


def _constants(interface: Interface, codes: Enum) -> Iterator[str]:
    yield "import enum\nfrom typing import Any, TypedDict\n\nimport numpy as np\n"
    yield "from ambit._arrays import Integers, Names, Reals"
    yield f"from ambit._bases import {', '.join(_BASES.values())}, Column, RowsBase\n"
    for constant in interface.constants:
        yield f"{constant.name} = {constant.value}"
    for enum in interface.enums:
        if enum is not codes:
            yield from _enum(enum)


def _columns(schema: Schema) -> Iterator[str]:
    yield "\n\nclass Rows(RowsBase):"
    yield _docstring(
        "Columns with a row for each entity found. One that was not asked for has no rows."
    )
    for column in schema.answer_columns:
        yield f"    {column.name} = {_column(column)}\n{_docstring(column.doc)}"
    properties = [field for field in schema.entity_fields if field.rows != "EACH"]
    yield "\n\nclass Properties(TypedDict, total=False):"
    yield _docstring(
        "What an entity has beside its position. Each is one value for all, or one for each id."
    )
    for field in properties:
        kind = {"double": "Reals", "string": "Names"}.get(field.type, "Integers")
        hint = " w, x, y, z. See ambit.orientations." * (field.holds == "ORIENTATION")
        yield f"    {field.one}: {kind} | None\n{_docstring(field.doc + hint)}"
    yield "\n\nPROPERTIES: dict[str, Column[Any]] = {"
    yield from (f'    "{field.one}": {_column(field)},' for field in properties)
    yield "}"


def _column(field: Field) -> str:
    row = ", 2, 2" if field.holds == "GROUND_POINTS" else f", {field.width}" * (field.width != 1)
    return f"Column(Key.{field.one.upper()}, np.{_DTYPES[field.type]}{row})"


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
        yield f"declare({', '.join(arguments)})"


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
