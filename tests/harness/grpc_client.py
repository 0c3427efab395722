"""A client that speaks the proto directly, with no SDK."""

import atexit
import importlib
import sys
import tempfile

import grpc

from programs import ROOT, run
from waiting import TIMEOUT


def load_service():
    generated = tempfile.TemporaryDirectory()
    atexit.register(generated.cleanup)
    protos = (ROOT / "proto/ambit/v1").glob("*.proto")
    run("protoc", f"-I{ROOT}/proto", f"--python_out={generated.name}", *protos)
    sys.path.insert(0, generated.name)
    return importlib.import_module("ambit.v1.ambit_pb2").DESCRIPTOR.services_by_name["Ambit"]


SERVICE = load_service()


class Client:
    """Calls methods by name, with requests given as fields."""

    def __init__(self, address, token=None):
        self.metadata = [("authorization", f"Bearer {token}")] if token else []
        self.channel = grpc.insecure_channel(address)

    def call(self, method, **fields):
        request, reply = self.types(method)
        stub = self.channel.unary_unary(
            f"/ambit.v1.Ambit/{method}", request.SerializeToString, reply.FromString
        )
        return stub(request(**fields), timeout=TIMEOUT, metadata=self.metadata, wait_for_ready=True)

    def stream(self, method, requests):
        request, reply = self.types(method)
        stub = self.channel.stream_stream(
            f"/ambit.v1.Ambit/{method}", request.SerializeToString, reply.FromString
        )
        return stub((request(**fields) for fields in requests), timeout=TIMEOUT)

    def create(self, name):
        self.call("CreateWorld", name=name, dimensions=2)

    @staticmethod
    def types(method):
        found = SERVICE.methods_by_name[method]
        return found.input_type._concrete_class, found.output_type._concrete_class
