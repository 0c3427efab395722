#!/usr/bin/python3
"""Checks the proto and the C interface against what has been released, or records what is new.

Each baseline here has a line for every fact that a client may rely on. Lines are only ever added.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorSet

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def field_fact(message, field):
    kind = field.type_name[1:] or FieldDescriptorProto.Type.Name(field.type)[5:].lower()
    if field.label == field.LABEL_REPEATED:
        kind = f"repeated {kind}"
    elif field.proto3_optional:
        # A message may be absent with or without the word.
        kind = kind if field.type == field.TYPE_MESSAGE else f"optional {kind}"
    elif field.HasField("oneof_index"):
        kind += f" in oneof {message.oneof_decl[field.oneof_index].name}"
    return f"{field.name} = {field.number}: {kind}"


def type_facts(scope, messages, enums):
    for enum in enums:
        for value in enum.value:
            yield f"{scope}.{enum.name}.{value.name} = {value.number}"
    for message in messages:
        name = f"{scope}.{message.name}"
        yield name
        for field in message.field:
            yield f"{name}.{field_fact(message, field)}"
        yield from type_facts(name, message.nested_type, message.enum_type)


def proto_facts(directory):
    """Every message, field, enum value and method of the files under a directory."""
    files = sorted(directory.glob("ambit/**/*.proto"))
    descriptors = output_of("protoc", f"-I{directory}", "--descriptor_set_out=/dev/stdout", *files)
    for file in FileDescriptorSet.FromString(descriptors).file:
        yield from type_facts(file.package, file.message_type, file.enum_type)
        for service in file.service:
            for method in service.method:
                request = "stream " * method.client_streaming + method.input_type[1:]
                reply = "stream " * method.server_streaming + method.output_type[1:]
                yield f"{file.package}.{service.name}.{method.name}({request}) returns ({reply})"


def function_facts(compiler, library):
    """The declared functions, less those that the library should export and does not."""
    exported = output_of("nm", "--dynamic", "--defined-only", library).decode().split()
    exported = {symbol.partition("@")[0] for symbol in exported}
    with tempfile.NamedTemporaryFile("r") as prototypes:
        output_of(*compiler, "-fsyntax-only", "-aux-info", prototypes.name)
        pattern = r"\*/ (extern|static) (.*?)(ambit_\w+) (\(.*?\));"
        for storage, result, name, parameters in re.findall(pattern, prototypes.read()):
            if storage == "static":
                # GCC names the parameters only of functions that the header defines.
                parameters = re.sub(r" ?\w+(?=[,)])", "", parameters)
                yield f"{name}{parameters} returns {result.strip()}, inline"
            elif name in exported:
                yield f"{name}{parameters} returns {result.strip()}"


def c_facts(include, library):
    """Every function, constant and type of the C interface."""
    compiler = ["gcc", "-std=c99", f"-I{include}", "-xc", include / "ambit/ambit.h"]
    yield from function_facts(compiler, library)
    text = " ".join(output_of(*compiler, "-E", "-P").decode().split())
    for constants in re.findall(r"enum \{([^}]*)\}", text):
        for constant in re.findall(r"AMBIT_[^,]*", constants):
            name, _, value = constant.partition("=")
            if not value:
                sys.exit(f"{name.strip()} needs a value of its own, so that it cannot move")
            yield f"{name.strip()} = {int(value, 0)}"
    yield from re.findall(r"typedef [\w ]+ ambit_\w+(?=;)", text)
    yield from re.findall(r"typedef struct ambit_\w+ \{.*?\} ambit_\w+(?=;)", text)


def compare(baseline, facts, record):
    """Gives the complaints. If asked to record, and nothing is broken, it adds the new facts."""
    facts = set(facts)
    released = set(baseline.read_text().splitlines())
    broken = [f"{baseline.name}: removed or changed: {fact}" for fact in sorted(released - facts)]
    if record and not broken:
        baseline.write_text("".join(f"{fact}\n" for fact in sorted(facts)))
        return []
    return broken + [f"{baseline.name}: not recorded: {fact}" for fact in sorted(facts - released)]


def main(argv=None):
    """Gives what is wrong, or None."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the libambit_c.so that was built")
    parser.add_argument("--record", action="store_true", help="add what is new to the baselines")
    parser.add_argument("--root", type=Path, default=ROOT, help="the checkout to check")
    arguments = parser.parse_args(argv)
    root, record = arguments.root, arguments.record
    baselines = root / HERE.relative_to(ROOT)
    include = root / "client/c/include"

    complaints = compare(baselines / "proto.txt", proto_facts(root / "proto"), record)
    complaints += compare(baselines / "c.txt", c_facts(include, arguments.library), record)
    advice = f"Put back what was released. To record additions:\n  {__file__} --record"
    return "\n".join([*complaints, f"{advice} {arguments.library}"]) if complaints else None


if __name__ == "__main__":
    sys.exit(main())
