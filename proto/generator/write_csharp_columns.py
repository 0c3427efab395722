"""Writes what the C# SDK declares for each field of an entity and each column of an answer."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from schema import Field, Schema, camel_case

_TYPES = {"fixed64": "ulong", "uint64": "ulong", "uint32": "uint", "sint32": "int"}


@dataclass(frozen=True)
class _Form:
    """How a field is held and passed. In the code, {0} is a local value and {1} is its key."""

    one: str
    many: str
    is_set: str = "var {0} && {0} != 0"
    to_field: str = "Field.Of({1}, {0})"


_FORMS = {
    "POINT": _Form(
        "Point", "RealSpan", "var {0} && {0}.Dimensions != 0", "Point.ToField({1}, &{0})"
    ),
    "ORIENTATION": _Form(
        "Orientation?", "OrientationSpan", "Orientation {0}", "Field.Of({1}, &{0}, 1)"
    ),
    "WEIGHT": _Form("double?", "RealSpan", "double {0}"),
    "double": _Form("double", "RealSpan"),
    "string": _Form("string?", "IReadOnlyList<string>?"),
    **{name: _Form(kind, f"ReadOnlySpan<{kind}>") for name, kind in _TYPES.items()},
}


def summary(doc: str) -> list[str]:
    """A {Name} in `doc` becomes a link."""
    text = escape(doc, quote=False).replace("{", '<see cref="').replace("}", '"/>')
    return [f"/// {line}" for line in textwrap.wrap(f"<summary>{text}</summary>", 108)]


def write_columns(schema: Schema) -> Iterator[str]:
    """The generated parts of Entity, EntityColumns, Tick and Answer."""
    fields = schema.entity_fields
    numbers = [field for field in fields if field.type != "string"]
    for head, members in {
        "partial struct Entity": [_property(field) for field in fields],
        "ref partial struct EntityColumns": [_column_property(field) for field in fields],
        "sealed unsafe partial class Tick": [
            *(_setter(field) for field in numbers if field.rows != "EACH"),
            _upsert(numbers),
            _write(numbers),
        ],
        "readonly partial struct Answer": [
            _accessor(c) for c in schema.answer_columns if c.one != "id"
        ],
    }.items():
        yield f"public {head}\n{{"
        yield from (textwrap.indent(line, "    ") for member in members for line in member)
        yield "}\n"


def _form(field: Field) -> _Form:
    return _FORMS.get(field.holds) or _FORMS[field.type]


def _key(field: Field) -> str:
    return f"Key.{camel_case(field.one)}"


def _width(field: Field, owner: str) -> str:
    return str(field.width or f"{owner}.Dimensions")


def _property(field: Field) -> Iterator[str]:
    one = _form(field).one
    yield from summary(field.doc + " Null for the default." * one.endswith("?"))
    yield f"public {one} {camel_case(field.one)} {{ get; set; }}"


def _column_property(field: Field) -> Iterator[str]:
    one, many = camel_case(field.one), camel_case(field.name)
    names = ' One name for all, one for each, or those that are indexed. "" is none.'
    yield from summary(f"{{Entity.{one}}}." + names * (field.type == "string"))
    yield f"public {_form(field).many} {many} {{ get; set; }}"
    if field.type == "string":
        yield from summary(f"For each entity, which of {{{many}}} it has.")
        yield f"public ReadOnlySpan<int> {one}Indices {{ get; set; }}"


def _setter(field: Field) -> Iterator[str]:
    form, one, value = _form(field), camel_case(field.one), field.one.rpartition("_")[2]
    yield from summary(f"Sets {{Entity.{one}}}.")
    yield f"public void Set{one}(ulong id, {form.one.rstrip('?')} {value}) =>"
    yield f"    Set(id, {form.to_field.format(value, _key(field))});\n"


def _upsert(fields: list[Field]) -> Iterator[str]:
    yield from summary(
        "Adds an entity, or replaces every field of one that exists and takes it off its track."
    )
    yield "public void Upsert(Entity entity)\n{\n    using var call = Call.Begin();"
    for field in fields:
        form = _form(field)
        is_set = "var {0}" if field.rows == "EACH" else form.is_set
        yield f"    if (entity.{camel_case(field.one)} is {is_set.format(field.one)})"
        yield f"        call.Add({form.to_field.format(field.one, _key(field))});"
    yield "    Upsert(call, entity.Body);\n}\n"


def _write(fields: list[Field]) -> Iterator[str]:
    yield "private void Write(WriteKind kind, EntityColumns of)\n{"
    for field in fields:
        is_span = _form(field).many.startswith("ReadOnlySpan")
        numbers = "Numbers.Of(of.{})" if is_span else "of.{}.Numbers"
        yield f"    Numbers {field.name} = {numbers.format(camel_case(field.name))};"
    yield from (f"    fixed (byte* pinned_{field.name} = {field.name})" for field in fields)
    yield "    {\n        using var call = Call.Begin();"
    yield "        call.Add(ids.ToField(Key.Id, pinned_ids, 1));"
    for field in (field for field in fields if field.one != "id"):
        width = _width(field, "Registry")
        yield f"        call.Add({_key(field)}, {field.name}, pinned_{field.name}, {width});"
    yield "        Write(kind, call, of.Bodies, of.BodyIndices);\n    }\n}"


def _accessor(column: Field) -> Iterator[str]:
    one, many, key = camel_case(column.one), camel_case(column.name), _key(column)
    if column.type == "string":
        yield from summary(
            f"With {{Columns.{many}}}: a row's {column.one}, or null if it has none."
        )
        yield f"public string? Get{one}(int row) => Name({key}, {key}Index, row);"
        return
    # A sphere is an index into a body, and C# indexes with int.
    kind = "int" if column.one.endswith("_sphere") else _TYPES.get(column.type, column.type)
    rows = f"Rows<{kind}>({key}, {_width(column, 'Source')})"
    if column.holds == "ORIENTATION":
        kind, rows = "Orientation", f"MemoryMarshal.Cast<double, Orientation>({rows})"
    yield from summary(
        column.doc + " A point for each row: x, y, z, x, y, z..." * (not column.width)
    )
    yield f"public ReadOnlySpan<{kind}> {many} => {rows};"
