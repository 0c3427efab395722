"""Writes the C interface's keys, and the enums that it shares with the protocol."""

import textwrap
from collections.abc import Iterable, Iterator

from interface import InterfaceError
from schema import Field, Schema

# The keys that are not columns, in runs that count up from a number. A released number never
# changes, so add to the end of a run. All keys are in one enum, so that C++ sees one type.
_OTHER_KEYS = {
    1: """timeout_ms wait_for_server max_in_flight writer_patience_ms dimensions history ground_axes
        grace_ms recover keep_positions name epoch version entities watches in_flight server_version
        simd_target distance_kernel threads start_offline instance tls tls_ca_file tls_cert_file
        tls_key_file tls_server_name token token_file allow_insecure axes shared_memory""",
    104: "add_tags remove_tags",
    109: "body_index",
    200: """operand center low high half_extents from to direction half_angle range points height
        margin expression on_ground shares_tag""",
    300: """where anchor limit count_only at_version at_frame at_time ahead with include_anchor
        conservative order within placement seconds shape layers skip_same_group""",
    400: "count start report failed failed_code failed_message",
    500: """sequence frame queries unknown_removes unknown_patches unknown_moves unknown_placings
        ownership_begun recovered restoring reset moved touching ended begun_row left_out
        writer_lost unknown_obstacles teleported""",
    601: "track_index lap",
    614: """bezier left right open spacing racing_line parent parent_alongs length segments
        whole_family follow behind clearance lead lead_distance""",
    700: """watch key stay_while cap band_limits always always_count change band active budget
        due_key due_count due_id""",
    800: """geometry vertices triangles heights columns cell flipped column row scale obstacle_mask
        eye_height target_height step obstacles unblocked""",
}
# What each hundred of the keys is about.
_SECTIONS = (
    "Settings",
    "Entities",
    "Regions",
    "Queries",
    "Answers",
    "Replies",
    "Tracks",
    "Watches",
    "Levels",
)
_ENUMS = ("Axes", "Change", "Order", "Placement", "Surface")
_TYPES = {"fixed64": "U64", "uint64": "U64", "uint32": "U32", "sint32": "I32", "double": "F64"}
_TYPES |= {"bool": "U8", "Surface": "U8", "string": "TEXT"}


def write_c(schema: Schema, notice: str) -> dict[str, str]:
    """Gives each header's text, by its name."""

    def header(name: str, lines: Iterable[str]) -> str:
        guard = f"AMBIT_C_{name}_H_"
        start = f"// {notice}\n// clang-format off\n#ifndef {guard}\n#define {guard}\n"
        return "\n".join((start, *lines, f"#endif  // {guard}\n"))

    return {"keys.h": header("KEYS", _keys(schema)), "enums.h": header("ENUMS", _enums(schema))}


def _keys(schema: Schema) -> Iterator[str]:
    keys = [
        (key, name, "")
        for at, run in _OTHER_KEYS.items()
        for key, name in enumerate(run.split(), at)
    ]
    keys += [(column.key, column.one, _doc(column, schema)) for column in schema.answer_columns]
    if len({key[0] for key in keys}) < len(keys):
        raise InterfaceError("a column's key has the number of another key")
    yield "#include <stdint.h>\n"
    yield "// The names of fields. Each function lists its own, without the AMBIT_."
    yield "// A key with a comment is a column of answers, of the type that it states."
    yield "typedef int32_t ambit_key;\nenum {"
    for number, name, doc in sorted(keys):
        if number == 1 or number % 100 == 0:
            yield "\n" * (number > 1) + f"  // ---- {_SECTIONS[number // 100]}"
        yield from _constant(name, number, doc)
    yield "};\n\n// The columns to return beside ids. Combine them with |.\nenum {"
    for flag in sorted(schema.messages["Fields"].fields, key=lambda flag: flag.number):
        yield from _constant(f"with_{flag.name}", hex(1 << (flag.number - 1)), flag.doc)
    yield '};\n\n// "half_angle" for AMBIT_HALF_ANGLE, and so on. Null for a number that is no key.'
    yield '#ifdef __cplusplus\nextern "C"\n#endif\nconst char* ambit_key_name(ambit_key key);\n'


def _doc(column: Field, schema: Schema) -> str:
    row = {0: ", a point a row", 1: ""}.get(column.width, f", {column.width} a row")
    writes = " Upserts and sets take it." * (column.name in schema.messages["Upserts"])
    return f"{_TYPES[column.type]}{row}. {column.doc}{writes}"


def _enums(schema: Schema) -> Iterator[str]:
    for name in _ENUMS:
        yield from _comment(schema.docs[name], "")
        yield "enum {"
        for number, value in enumerate(schema.enums[name]):
            whole = f"{name.upper()}_{value}"
            in_c = "ORDER_ANY" if whole == "ORDER_UNSPECIFIED" else whole
            yield from _constant(in_c, number, schema.docs[whole])
        yield "};\n"


def _constant(name: str, value: object, doc: str) -> list[str]:
    return [*_comment(doc, "  "), f"  AMBIT_{name.upper()} = {value},"]


def _comment(doc: str, indent: str) -> list[str]:
    return [f"{indent}// {line}" for line in textwrap.wrap(doc, 97 - len(indent))]
