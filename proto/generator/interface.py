"""The C interface as the writers see it, wherever it was read from. Names lack `ambit_`."""

from dataclasses import dataclass


class InterfaceError(Exception):
    """A declaration that cannot be read or written."""


@dataclass(frozen=True)
class EnumStyle:
    """What an enum becomes in other languages. C's enums have no names to go by."""

    prefix: str  # Dropped from the names of its constants.
    csharp: str
    python: str
    public_in: tuple[str, ...] = ()
    c_type: str = "int32_t"
    is_mask: bool = False
    kind_of: tuple[str, ...] = ()  # The functions whose `kind` it is.


_ALL = ("csharp", "python")

# By the name of each enum's first constant.
ENUM_STYLES = {
    "OK": EnumStyle("ERROR_", "StatusCode", "Code", _ALL),
    "AXES_UNSPECIFIED": EnumStyle("AXES_", "Axes", "Axes", _ALL),
    "CHANGE_ENTERED": EnumStyle("CHANGE_", "Change", "Change", _ALL, "uint8_t"),
    "SURFACE_NO_TRACK": EnumStyle("SURFACE_", "Surface", "Surface", _ALL, "uint8_t"),
    "WITH_POSITIONS": EnumStyle("WITH_", "Columns", "With", _ALL, is_mask=True),
    "ORDER_ANY": EnumStyle("ORDER_", "Order", "Order", ("python",)),
    "PLACEMENT_FIXED": EnumStyle("PLACEMENT_", "Placement", "Placement", ("python",)),
    "TIMEOUT_MS": EnumStyle("", "Key", "Key"),
    "TYPE_U8": EnumStyle("TYPE_", "FieldType", "Type", c_type="uint16_t"),
    "INLINE": EnumStyle("", "FieldFlags", "Flag", c_type="uint16_t", is_mask=True),
    "CALLBACK_END": EnumStyle("CALLBACK_", "Callback", "Callback", c_type="uint8_t"),
    "INFO_SERVER": EnumStyle("INFO_", "InfoKind", "Info", kind_of=("client_describe",)),
    "WRITE_UPSERT": EnumStyle("WRITE_", "WriteKind", "Write", kind_of=("tick_write",)),
    "ASK_SELECT": EnumStyle("ASK_", "AskKind", "Ask", kind_of=("tick_ask",)),
    "REGION_SPHERE": EnumStyle("REGION_", "RegionKind", "RegionKind", kind_of=("region_new",)),
    "WATCH_ADD": EnumStyle(
        "WATCH_", "WatchKind", "WatchEdit", kind_of=("tick_watch", "subscription_watch")
    ),
}


@dataclass(frozen=True)
class Constant:
    name: str
    value: int
    doc: str


@dataclass(frozen=True)
class Enum:
    style: EnumStyle
    doc: str
    constants: tuple[Constant, ...]


@dataclass(frozen=True)
class Type:
    name: str  # Such as "size_t", "field" or "world".
    pointers: int


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Type


@dataclass(frozen=True)
class Function:
    name: str
    result: Type
    parameters: tuple[Parameter, ...]


@dataclass(frozen=True)
class Interface:
    handles: tuple[str, ...]
    constants: tuple[Constant, ...]  # Those that are in no enum.
    enums: tuple[Enum, ...]
    functions: tuple[Function, ...]
