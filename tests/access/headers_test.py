"""Malformed headers that have ended other releases of gRPC, and that need no token."""

import socket
import struct
import unittest

from guarded import PATIENCE, TOKENS, GuardedTest

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
HEADERS, SETTINGS = 1, 4
ACK, END_STREAM, END_HEADERS = 1, 1, 4
CALL = {
    ":method": "POST",
    ":scheme": "http",
    ":path": "/grpc.health.v1.Health/Check",
    ":authority": "localhost",
    "content-type": "application/grpc",
    "te": "trailers",
}
PAST_THE_SIZE_LIMIT = {f"padding-{i}": "x" * 100 for i in range(90)}


def frame(kind, flags, stream, body=b""):
    return len(body).to_bytes(3) + struct.pack(">BBI", kind, flags, stream) + body


def literals(headers):
    """HPACK, for names and values of under 127 bytes."""
    return b"".join(
        b"\0" + b"".join(bytes([len(text)]) + text.encode() for text in header)
        for header in headers.items()
    )


class HeadersTest(GuardedTest):
    def test_they_end_only_their_own_call_or_connection(self):
        server = self.serve(*TOKENS)
        for odd in ({"te": "x"}, {":scheme": "x"}, {"grpclb_client_stats": "x"}, {"a-bin": "!"}):
            for padding in ({}, PAST_THE_SIZE_LIMIT):
                with self.subTest(odd, padded=bool(padding)), socket.socket(socket.AF_UNIX) as peer:
                    peer.settimeout(PATIENCE)
                    peer.connect(server.address.removeprefix("unix:"))
                    peer.recv(1)  # The server's settings, which hold once they are acknowledged.
                    call = literals(CALL | odd | padding)
                    peer.sendall(
                        PREFACE
                        + frame(SETTINGS, 0, 0)
                        + frame(SETTINGS, ACK, 0)
                        + frame(HEADERS, END_STREAM | END_HEADERS, 1, call)
                    )
                    self.ambit("health", "--server", server.address, "--timeout", "60")


if __name__ == "__main__":
    unittest.main()
