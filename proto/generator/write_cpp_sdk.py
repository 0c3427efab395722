"""Writes what the C++ SDK declares for each field of an entity and each column of an answer."""

from schema import Schema, camel_case
from write_cpp import cpp_header


def write_cpp_sdk(schema: Schema, notice: str) -> dict[str, str]:
    header = cpp_header(notice, ["<cstdint>"], "ambit", _field_options(schema))
    return {"client/cpp/include/ambit/fields.h": header}


def _field_options(schema: Schema) -> list[str]:
    lines = ["// The columns that a query may return beside ids.", "template <typename Self>"]
    lines += ["class FieldOptions {", " public:"]
    for flag in schema.messages["Fields"].fields:
        call = f"static_cast<Self&>(*this).WithField({flag.number})"
        lines += [f"  // {flag.doc}", f"  Self& With{camel_case(flag.name)}() {{ return {call}; }}"]
    return [*lines, "", " protected:", "  FieldOptions() = default;  // NOLINT", "};", ""]
