"""Writes each message as a C++ struct, with the table that checks, readers and writers walk."""

from collections.abc import Callable, Iterator

from schema import Field, Message, Schema, camel_case

# The core's names, where the protocol's would be ambiguous there.
_NAMES = {
    "Body": "BodyDefinition",
    "Track": "TrackDefinition",
    "Geometry": "GeometryDefinition",
    "Level": "LevelEdits",
    "Test": "Match",
    "test": "match",
    "Order.UNSPECIFIED": "ANY",
    "VisibleFromAnchor": "Visible",
}
# The alternatives of a region that have a type of their own, in core/schema/region.h.
_PARTS = {"Regions", "Region", "TagMask", "string"}
# The parts that have fields of their own beside a `region`.
_WRAPPERS = {"Margin", "Unblocked", "Viewers"}
# Messages whose structs are in core/schema/region.h, query.h and moves.h. Only a table is written.
_BY_HAND = {"Region", "Regions", "TagMask", "Query", "Moment", "Moves"} | _WRAPPERS
# The core's messages, beside those of region.proto, collision.proto and race.proto. The rest are
# only on the wire.
_CORE = {"Body", "Upserts", "Patch", "Moves", "Track", "Places", "Placings", "Trail", "Watches"}
_CORE |= {"Query", "Moment", "Fields", "Geometry", "Heights", "Obstacles", "LevelEdit"}
# The core's messages that only recovery uses, which have a header of their own.
_RECOVERY = {"Records", "WriteMarks", "Tombstones", "News", "Remembered"}
_CORE_ENUMS = {"Test": "shapes", "Placement": "shapes", "Order": "values"}
_CORE_ENUMS |= {"Surface": "values", "Change": "values"}
# Narrower forms of a column, which the core is given widened.
_WIRE_ONLY = {"Upserts": {"positions_f32", "radii_f32"}, "Moves": {"ids_u32"}}
# The fields of an entity that the tree holds. The others are its Extras.
IN_TREE = {"ids", "positions", "radii", "tags"}

_SCALARS = {
    "bool": ("bool", "Varint"),
    "int32": ("int32_t", "Varint"),
    "uint32": ("uint32_t", "Varint"),
    "uint64": ("uint64_t", "Varint"),
    "sint32": ("int32_t", "Zigzag"),
    "fixed32": ("uint32_t", "Fixed32"),
    "fixed64": ("uint64_t", "Fixed64"),
    "float": ("float", "Fixed32"),
    "double": ("double", "Fixed64"),
    "string": ("std::string", "Bytes"),
}


def write_cpp(schema: Schema, notice: str) -> dict[str, str]:
    writer = _Writer(schema)
    shapes = writer.section(lambda message: message.file == "region", "shapes")
    values = writer.answer_columns() + writer.section(_in_core, "values")
    recovery = writer.section(lambda message: message.name in _RECOVERY, "recovery")
    messages = writer.section(lambda _: True, "wire")
    core_headers = [f"core/schema/{name}.h" for name in ("moves", "query", "recovery")]
    return {
        "core/schema/shapes.h": cpp_header(notice, ["core/schema/field.h"], "ambit::core", shapes),
        "core/schema/values.h": cpp_header(notice, ["core/schema/region.h"], "ambit::core", values),
        "core/schema/recovery.h": cpp_header(
            notice, ["core/schema/values.h"], "ambit::core", recovery
        ),
        "proto/wire/messages.h": cpp_header(notice, core_headers, "ambit::wire", messages),
    }


def cpp_header(notice: str, includes: list[str], namespace: str, lines: list[str]) -> str:
    start = [f"// {notice}", "// clang-format off", "#pragma once", ""]
    start += [f"#include {name}" if "<" in name else f'#include "{name}"' for name in includes]
    end = f"}}  // namespace {namespace}\n"
    return "\n".join([*start, "", f"namespace {namespace} {{", "", *lines, end])


def element_type(field: Field) -> str:
    """The C++ type of one value of a field that is not a message."""
    if field.repeated and field.type == "bool":
        return "uint8_t"
    return _SCALARS[field.type][0] if field.type in _SCALARS else _name(field.type)


def _name(name: str) -> str:
    return _NAMES.get(name, name)


def _in_core(message: Message) -> bool:
    return message.name in _CORE or message.file in ("region", "collision", "race")


class _Writer:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._written: set[str] = set()
        self._on_wire = False
        self._extras = [field for field in schema.entity_fields if field.name not in IN_TREE]

    def section(self, wanted: Callable[[Message], bool], place: str) -> list[str]:
        """The enums and the messages of one header, each after what it holds."""
        self._on_wire = place == "wire"
        if self._on_wire:
            self._written -= _WIRE_ONLY.keys()
        lines = self._enums(place)
        if place == "shapes":
            parts = self._schema.messages["Region"].fields
            names = [self._case(part) for part in parts if part.type in _PARTS | _WRAPPERS]
            lines += [*(f"struct {name};" for name in names), ""]
        for message in filter(wanted, self._schema.messages.values()):
            lines += self._message(message)
        return lines

    def answer_columns(self) -> list[str]:
        columns = self._schema.answer_columns
        return [
            *self._enums("values"),
            *self._table("AnswerColumns", columns),
            "// The columns that have a row for each row of an answer.",
            "template <template <typename> typename Column>",
            *_struct(
                "AnswerColumnsOf",
                "AnswerColumns",
                [f"Column<{element_type(column)}> {column.name};" for column in columns],
            ),
            *self._table("Extras", self._extras),
            "// The optional fields of entities. Each has a row per id, or is empty.",
            *_struct("Extras", "Extras", [self._member(field) for field in self._extras]),
        ]

    def _enums(self, place: str) -> list[str]:
        lines = []
        for name, values in self._schema.enums.items():
            if _CORE_ENUMS.get(name, "wire") != place or name in self._written:
                continue
            self._written.add(name)
            # An enum of requests must hold any number, so that an unknown one can be refused.
            base = "uint8_t" if name in ("Surface", "Change") else "int32_t"
            names = [f"k{camel_case(_NAMES.get(f'{name}.{value}', value))}" for value in values]
            lines += [
                f"enum class {_name(name)} : {base} {{ {', '.join(names)} }};  // NOLINT",
                f"constexpr int CountOfValues({_name(name)}) {{ return {len(values)}; }}",
                "",
            ]
        return lines

    def _message(self, message: Message) -> Iterator[str]:
        if message.name in self._written:
            return
        self._written.add(message.name)
        for field in message.fields:
            if field.type in self._schema.messages:
                yield from self._message(self._schema.messages[field.type])
        name, fields, base = _name(message.name), list(message.fields), ""
        if self._on_wire and name == "Answers":
            fields, base = [field for field in fields if not field.key], "AnswerColumns"
        elif name in _WIRE_ONLY:
            fields = [f for f in fields if (f.name in _WIRE_ONLY[name]) == self._on_wire]
            base = name if self._on_wire else ""
        yield from self._table(name, fields, base)
        if name in _BY_HAND and not base:
            return
        members = dict.fromkeys(self._member(field, name) for field in fields)
        base_type = "AnswerColumnsOf<core::Vector>" if base == "AnswerColumns" else base
        yield from _struct(f"{name} : core::{base_type}" if base else name, name, list(members))

    def _is_extra(self, field: Field, owner: str) -> bool:
        return owner in ("Upserts", "Patch") and any(field.name == e.name for e in self._extras)

    def _member(self, field: Field, owner: str = "") -> str:
        if self._is_extra(field, owner):
            return "Extras extras;"
        kind = element_type(field)
        message = self._schema.messages.get(field.type)
        in_core = _in_core(message) if message else field.type in _CORE_ENUMS
        in_core |= field.type in _RECOVERY
        if self._on_wire and in_core and field.type not in _WIRE_ONLY:
            kind = f"core::{kind}"
        if field.repeated or field.optional:
            return f"std::{'vector' if field.repeated else 'optional'}<{kind}> {_name(field.name)};"
        start = "" if message or field.type == "string" else " = {}"
        return f"{kind} {_name(field.name)}{start};"

    @staticmethod
    def _case(field: Field) -> str:
        if field.name == "negation":
            return "Not"
        return camel_case(field.name) if field.type in _PARTS else _name(field.type)

    def _access(self, field: Field, owner: str) -> str:
        if owner == "Moment" and field.oneof:
            member = "time" if field.type == "double" else "number"
            return f"Tagged{{m.past, M::Past::k{camel_case(field.name)}, m.{member}}}"
        if field.oneof:
            variant = "part" if owner == "Region" else field.oneof
            return f"CaseOf<core::{self._case(field)}>(m.{variant})"
        if owner in _WRAPPERS and field.name == "region":
            return "Boxed{m.operands}"
        return f"m.{'extras.' * self._is_extra(field, owner)}{_name(field.name)}"

    def _constant(self, field: Field) -> str:
        other = "Bytes" if field.type in self._schema.messages else "Varint"
        encoding = _SCALARS.get(field.type, ("", other))[1]
        parts = [str(field.number), f'"{field.name}"', f"core::Encoding::k{encoding}"]
        if field.optional:
            parts.append("true")
        elif field.repeated or field.holds != "ANY":
            parts.append("false")
        if field.repeated or field.holds != "ANY":
            parts += [f"core::Holds::k{camel_case(field.holds)}"]
            parts += [f"core::Rows::k{camel_case(field.rows)}"]
        if field.key:
            flags = self._schema.messages["Fields"]
            flag = flags[field.asked_by].number if field.asked_by in flags else 0
            parts += [f'"{field.one}"', str(field.key), str(flag)]
        return f"static constexpr core::Field k{camel_case(field.name)}{{{', '.join(parts)}}};"

    def _table(self, name: str, fields: list[Field], base: str = "") -> list[str]:
        visits = [f"core::schema::{base}::ForEach(visit, m...);"] if base else []
        own = [f"visit(k{camel_case(f.name)}, {self._access(f, name)}...);" for f in fields]
        parameters = "Visit&& visit, M&... m" if fields else "Visit&&, M&..."
        return [
            "namespace schema {",
            f"struct {name}{f' : core::schema::{base}' if base else ''} {{",
            *(f"  {self._constant(field)}" for field in fields),
            "  template <typename Visit, typename... M>",
            f"  [[gnu::always_inline]] static void ForEach({parameters}) {{",
            *(f"    {line}" for line in own + visits),
            "  }",
            "};",
            "}  // namespace schema",
            "",
        ]


def _struct(head: str, table: str, members: list[str]) -> list[str]:
    lines = [f"using Schema = schema::{table};", *members]
    return [f"struct {head} {{", *(f"  {line}" for line in lines), "};", ""]
