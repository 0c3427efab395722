"""Reads the protocol's messages, and what their options say of each column."""

import runpy
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2

_FIELD = descriptor_pb2.FieldDescriptorProto
_WIDTHS = {"POINT": 0, "DIRECTION": 0, "EXTENTS": 0, "GROUND_POINTS": 4, "ORIENTATION": 4}
_WIDTHS |= dict.fromkeys(("ANY", "LENGTH", "HALF_ANGLE", "WEIGHT"), 1)


@dataclass(frozen=True)
class Field:
    name: str
    number: int
    type: str  # As the proto spells it, such as "fixed64" or "Sphere".
    repeated: bool
    optional: bool
    oneof: str
    doc: str
    # proto/ambit/v1/column.proto states what the rest mean.
    holds: str
    rows: str
    one: str
    key: int
    asked_by: str

    @property
    def width(self) -> int:
        """How many values a row has, or 0 for as many as the world has dimensions."""
        return _WIDTHS.get(self.holds, 2)


@dataclass(frozen=True)
class Message:
    name: str
    file: str
    fields: tuple[Field, ...]

    def __getitem__(self, name: str) -> Field:
        return next(field for field in self.fields if field.name == name)

    def __contains__(self, name: str) -> bool:
        return any(field.name == name for field in self.fields)


@dataclass(frozen=True)
class Schema:
    messages: dict[str, Message]
    enums: dict[str, list[str]]  # Each one's values from 0 up, without their shared prefix.
    docs: dict[str, str]  # Of the enums that are in no message, and their values, by whole names.

    @property
    def answer_columns(self) -> list[Field]:
        """The columns that have a row for each row of an answer, from `ids` on."""
        columns = [field for field in self.messages["Answers"].fields if field.key]
        return [replace(c, doc=c.doc or self.messages["Fields"][c.asked_by].doc) for c in columns]

    @property
    def entity_fields(self) -> list[Field]:
        """The columns of an upsert, from `ids` on."""
        return [field for field in self.messages["Upserts"].fields if field.key]


def camel_case(name: str) -> str:
    return name.title().replace("_", "")


def read_schema(folder: Path) -> Schema:
    """`folder` is the one that imports start from."""
    sources = sorted(str(path.relative_to(folder)) for path in folder.glob("ambit/v1/*.proto"))
    with tempfile.TemporaryDirectory() as out:
        flags = [f"--descriptor_set_out={out}/all", "--include_source_info", f"--python_out={out}"]
        subprocess.run(["protoc", *flags, *sources], cwd=folder, check=True)
        option = runpy.run_path(f"{out}/ambit/v1/column_pb2.py")["column"]
        files = descriptor_pb2.FileDescriptorSet.FromString(Path(out, "all").read_bytes()).file
    files = [file for file in files if Path(file.name).stem != "column"]
    messages = {message.name: message for file in files for message in file.message_type}
    shared = {field.name: field.options.Extensions[option] for field in messages["Answers"].field}
    enums = [enum for scope in [*files, *messages.values()] for enum in scope.enum_type]
    return Schema(
        {message.name: message for file in files for message in _messages(file, option, shared)},
        {enum.name: [value.name.partition("_")[2] for value in enum.value] for enum in enums},
        {name: doc for file in files for name, doc in _enum_docs(file)},
    )


def _docs(file: Any) -> dict[tuple[int, ...], str]:
    """The first paragraph of each comment, by its path in descriptor.proto's field numbers."""
    return {
        tuple(place.path): " ".join(place.leading_comments.partition("\n\n")[0].split())
        for place in file.source_code_info.location
    }


def _enum_docs(file: Any) -> Iterator[tuple[str, str]]:
    docs = _docs(file)
    for i, enum in enumerate(file.enum_type):
        yield enum.name, docs[5, i]
        yield from ((value.name, docs[5, i, 2, j]) for j, value in enumerate(enum.value))


def _messages(file: Any, option: Any, shared: dict[str, Any]) -> Iterator[Message]:
    docs = _docs(file)
    for i, message in enumerate(file.message_type):
        names = shared if message.name in ("Answers", "Upserts", "Patch") else {}
        fields = []
        for j, field in enumerate(message.field):
            own = field.options.Extensions[option]
            named = names.get(field.name, own)
            in_oneof = field.HasField("oneof_index") and not field.proto3_optional
            scalar = _FIELD.Type.Name(field.type).removeprefix("TYPE_").lower()
            fields.append(
                Field(
                    name=field.name,
                    number=field.number,
                    type=field.type_name.rpartition(".")[2] or scalar,
                    repeated=field.label == _FIELD.LABEL_REPEATED,
                    optional=field.proto3_optional,
                    oneof=message.oneof_decl[field.oneof_index].name if in_oneof else "",
                    doc=docs[4, i, 2, j],
                    holds=own.Holds.Name(own.holds),
                    rows=own.Rows.Name(own.rows),
                    one=named.one,
                    key=named.key,
                    asked_by=named.asked_by or field.name,
                )
            )
        yield Message(message.name, Path(file.name).stem, tuple(fields))
