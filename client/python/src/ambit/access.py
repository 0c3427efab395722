"""What a client shows a server, and expects of it."""

import os
from dataclasses import dataclass

from ambit import _arrays
from ambit._fields import Fields
from ambit._schema import Key

FilePath = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Tls:
    """Turns TLS on. Files are in PEM form, and are read when the client is made.

    ca_file: The authorities that may vouch for the server. By default, the system's.
    cert_file, key_file: The client's own certificate chain and private key, for mutual TLS.
    server_name: The name that the server's certificate must have. By default, the address's host.
    """

    ca_file: FilePath | None = None
    cert_file: FilePath | None = None
    key_file: FilePath | None = None
    server_name: str | None = None


def add_access(
    fields: Fields, tls: Tls | None, token: str | None, token_file: FilePath | None
) -> None:
    fields.text(Key.TOKEN, "token", token)
    paths = [(Key.TOKEN_FILE, "token_file", token_file)]
    if tls is not None:
        _arrays.instance("tls", tls, Tls)
        fields.flag(Key.TLS, "tls", True)
        fields.text(Key.TLS_SERVER_NAME, "tls.server_name", tls.server_name)
        paths += [
            (Key.TLS_CA_FILE, "tls.ca_file", tls.ca_file),
            (Key.TLS_CERT_FILE, "tls.cert_file", tls.cert_file),
            (Key.TLS_KEY_FILE, "tls.key_file", tls.key_file),
        ]
    for key, name, value in paths:
        fields.text(key, name, os.fspath(value) if isinstance(value, os.PathLike) else value)
