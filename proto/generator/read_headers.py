"""Reads the C headers, which keep to a small part of C."""

import re
from collections.abc import Iterator
from pathlib import Path

from interface import (
    ENUM_STYLES,
    Constant,
    Enum,
    Function,
    Interface,
    InterfaceError,
    Parameter,
    Type,
)

_HANDLE = re.compile(r"^typedef struct ambit_(\w+) ambit_\1;", re.MULTILINE)
# The comment may be above a typedef that names the enum's type.
_ENUM = re.compile(r"^((?://.*\n)*)(?:typedef .*\n)?enum \{((?s:.*?))\};", re.MULTILINE)
_CONSTANT = re.compile(r"((?:^ *//.*\n)*) *AMBIT_(\w+)(?: = (\w+))?,?( *//.*)?", re.MULTILINE)
_FUNCTION = re.compile(r"^(?!static|typedef)(\w[\w *]*) ambit_(\w+)\(([^)]*)\);", re.MULTILINE)


def read_headers(folder: Path, generated: dict[str, str]) -> Interface:
    """`generated` has the text of the headers that may be stale in `folder`, by name."""
    headers = {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.h")}
    text = "".join(header for _, header in sorted((headers | generated).items()))
    lone: list[Constant] = []
    enums = []
    for comment, body in _ENUM.findall(text):
        constants = list(_constants(body))
        if style := ENUM_STYLES.get(constants[0].name):
            short = (Constant(c.name.removeprefix(style.prefix), c.value, c.doc) for c in constants)
            enums.append(Enum(style, _prose(comment), tuple(short)))
        elif len(constants) == 1:
            lone += constants
        else:
            raise InterfaceError(f"the enum of AMBIT_{constants[0].name} is not in ENUM_STYLES")
    functions = (
        Function(name, _type(result), tuple(_parameters(parameters)))
        for result, name, parameters in _FUNCTION.findall(text)
    )
    return Interface(tuple(_HANDLE.findall(text)), tuple(lone), tuple(enums), tuple(functions))


def _constants(body: str) -> Iterator[Constant]:
    for above, name, value, beside in _CONSTANT.findall(body):
        if not value:
            raise InterfaceError(f"AMBIT_{name} needs a value of its own, so that it cannot move")
        yield Constant(name, int(value, 0), _prose(beside or above))


def _parameters(text: str) -> Iterator[Parameter]:
    for declaration in text.split(",") if text != "void" else ():
        kind, name = declaration.rsplit(None, 1)
        yield Parameter(name, _type(kind))


def _type(text: str) -> Type:
    name = text.replace("const ", "").strip().rstrip("*")
    return Type(name.removeprefix("ambit_"), text.count("*"))


def _prose(comment: str) -> str:
    return " ".join(comment.replace("//", " ").split())
