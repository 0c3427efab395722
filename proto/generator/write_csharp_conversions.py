"""Writes the C# SDK's argument types, each of which is a conversion from every type it takes."""

from collections.abc import Iterator

from write_csharp_columns import summary

_TURNS = "Orientation Quaternion"
# What each kind of parameter is, and the types of its columns.
_PARAMETERS = {
    "Real": ("A number, or a column of them.", "double float"),
    "Integer": ("A whole number that is not negative, or a column of them.", "ulong uint int"),
    "Distance": ("A {TrackDistance}, or a column of them.", "int"),
    "Id": ("An id, or one for each question. Arrays are read when the query is asked.", "ulong"),
    "Orientation": ("An orientation, or a column of them. The default is unturned.", _TURNS),
    "Point": (
        "Anything that makes a {Point}, or a column of points: vectors, or flat numbers.",
        "double float Vector2 Vector3",
    ),
}
_POINTS = ("(double X, double Y)", "(double X, double Y, double Z)", "Vector2", "Vector3")
# What each kind of span is, and the types of its elements.
_SPANS = {
    "Real": (
        "An array or a span of floats, doubles or vectors. Points may be flat: x, y, z, x, y, z... "
        "For an engine's own vectors, use MemoryMarshal.Cast to float.",
        "float double Vector2 Vector3",
    ),
    "Orientation": (
        "An array or a span of {Orientation} or {Quaternion}.",
        _TURNS,
    ),
}


def write_conversions() -> Iterator[str]:
    for kind, (doc, types) in _PARAMETERS.items():
        sources = _parameter_sources(kind, types.split())
        yield from _struct("struct", f"{kind}Parameter", doc, "Value", sources)
    for kind, (doc, types) in _SPANS.items():
        sources = (
            (form.format(element), "Views the values.", f"Numbers.Of<{element}>(value)")
            for element in types.split()
            for form in ("{}[]", "Span<{}>", "ReadOnlySpan<{}>")
        )
        yield from _struct("ref struct", f"{kind}Span", doc, "Numbers", sources)


def _parameter_sources(kind: str, types: list[str]) -> Iterator[tuple[str, str, str]]:
    shared, each = "One for every question.", "One for each question."
    if kind == "Point":
        for point in ("Point", "double[]", *_POINTS):
            yield point, shared, "Value.Shared<double>(((Point)value).ToArray())"
    elif kind == "Orientation":
        for turn in types:
            yield turn, shared, "Value.Shared<Orientation>(new Orientation[] { value })"
    else:
        yield types[0], shared, "(long)value" if types[0] == "int" else "value"
    if kind == "Id":
        for ids in ("ulong[]", "Memory<ulong>", "ReadOnlyMemory<ulong>"):
            yield ids, each, "Value.Each(Each.Of(value))"
    yield from ((f"Column<{element}>", each, "Value.Each(value)") for element in types)


def _struct(
    keyword: str, name: str, doc: str, held: str, sources: Iterator[tuple[str, str, str]]
) -> Iterator[str]:
    """Each source is a type, its comment, and the code that makes `held` from its `value`."""
    yield from summary(doc)
    yield f"public readonly {keyword} {name}\n{{\n    internal readonly {held} {held};\n"
    yield f"    internal {name}({held} held) => {held} = held;\n"
    for source, comment, code in sources:
        yield f"    /// <summary>{comment}</summary>"
        yield f"    public static implicit operator {name}({source} value) => new {name}({code});"
    yield "}\n"
