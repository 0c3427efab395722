"""Writes what the C++ SDK declares for each field of an entity and each column of an answer."""

import textwrap

from schema import Field, Schema, camel_case
from write_cpp import IN_TREE, cpp_header, element_type

_INCLUDES = ["<cstddef>", "<cstdint>", "<span>", "<string>", "<string_view>"]
_INCLUDES += [f"ambit/{name}.h" for name in ("point", "quaternion", "status", "track")]
# Tick has other calls for these.
_WITHOUT_SETTER = {"ids", "positions", "tags"}
# How many elements of a span make a row, if not one.
_WIDTHS = {"POINT": "dimensions", "PAIR": "2", "GROUND_POINT": "2", "GROUND_POINTS": "4"}
_ROWS_OF = """
namespace internal {
template <typename T>
std::span<const T> Slice(std::span<const T> column, size_t begin, size_t count, size_t width) {
  const size_t step = column.empty() ? 0 : width;
  return {column.data() + begin * step, count * step};
}
// So many rows of each column that is not empty.
[[gnu::always_inline]] inline AnswerSpans RowsOf(const AnswerSpans& all, size_t begin, size_t count,
                                                 size_t dimensions) {
  return {"""


def write_cpp_sdk(schema: Schema, notice: str) -> dict[str, str]:
    lines = _entity(schema) + _setters(schema) + _answer_spans(schema) + _field_options(schema)
    return {"client/cpp/include/ambit/fields.h": cpp_header(notice, _INCLUDES, "ambit", lines)}


def _doc(field: Field) -> list[str]:
    return [f"  // {line}" for line in textwrap.wrap(field.doc, 95)]


def _element(field: Field) -> str:
    if field.holds == "ORIENTATION":
        return "Quaternion"
    if field.name.endswith("ids"):
        return "EntityId"
    return "TrackDistance" if field.type == "sint32" else element_type(field)


def _value(field: Field) -> str:
    return "Point" if field.holds == "POINT" else _element(field)


def _entity(schema: Schema) -> list[str]:
    lines = ["// A point that is left empty, such as the velocity, is 0.", "struct Entity {"]
    visits = []
    for field in schema.entity_fields:
        start = " = 1" if field.holds == "WEIGHT" else " = {}" * (field.name != "positions")
        lines += [*_doc(field), f"  {_value(field)} {field.one}{start};"]
        column = f"upserts.{'extras.' * (field.name not in IN_TREE)}{field.name}"
        constant = f"Upserts::Schema::k{camel_case(field.name)}"
        visits.append(f"  visit({constant}, entity.{field.one}, {column});")
    end = max(field.number for field in schema.entity_fields) + 1
    return [
        *lines,
        "};",
        "",
        "namespace internal {",
        "// The number of each field of Upserts is below this.",
        f"inline constexpr size_t kEntityFieldsEnd = {end};",
        "// Calls `visit(field, value, column)` for each member of `entity`.",
        "template <typename Visit, typename Upserts>",
        "void ForEachValue(Visit visit, const Entity& entity, Upserts& upserts) {",
        *visits,
        "}",
        "}  // namespace internal",
        "",
    ]


def _setters(schema: Schema) -> list[str]:
    lines = ["// The calls of a Tick that change one field of an entity."]
    lines += ["template <typename Self>", "class FieldSetters {", " public:"]
    for field in schema.entity_fields:
        if field.name in _WITHOUT_SETTER:
            continue
        kind = _value(field).replace("std::string", "std::string_view")
        kind = f"const {kind}&" if kind in ("Point", "Quaternion") else kind
        head = f"Set{camel_case(field.one)}(EntityId id, {kind} {field.one})"
        call = f"static_cast<Self&>(*this).SetField({field.number}, id, {field.one})"
        can_fail = field.type in ("double", "string")
        body = f"return {call};" if can_fail else f"static_cast<void>({call});"
        lines += [*_doc(field), f"  {'Status' if can_fail else 'void'} {head} {{ {body} }}"]
    return [*lines, "", " private:", "  friend Self;", "  FieldSetters() = default;", "};", ""]


def _answer_spans(schema: Schema) -> list[str]:
    lines = ["// The columns of an Answer.", "struct AnswerSpans {"]
    for column in schema.answer_columns:
        note = "  // A point per row." if column.holds == "POINT" else ""
        lines += [*_doc(column), f"  std::span<const {_element(column)}> {column.name};{note}"]
    slices = [
        f"      Slice(all.{column.name}, begin, count, {_WIDTHS.get(column.holds, 1)}),"
        for column in schema.answer_columns
    ]
    return [*lines, "};", _ROWS_OF, *slices, "  };", "}", "}  // namespace internal", ""]


def _field_options(schema: Schema) -> list[str]:
    lines = ["// The columns that a query may return beside ids.", "template <typename Self>"]
    lines += ["class FieldOptions {", " public:"]
    for flag in schema.messages["Fields"].fields:
        call = f"static_cast<Self&>(*this).WithField({flag.number})"
        lines += [f"  // {flag.doc}", f"  Self& With{camel_case(flag.name)}() {{ return {call}; }}"]
    return [*lines, "", " protected:", "  FieldOptions() = default;  // NOLINT", "};", ""]
