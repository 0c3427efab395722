"""Files of tokens, certificates and keys: the forms that are read, and the errors for the rest."""

import unittest
from pathlib import Path

from guarded import MARK, READER, TLS, TOKENS, WRITER, GuardedTest, identity, replace
from programs import run

SERVE = ["serve", "--listen", "unix:socket"]
DUMP = ["dump", "--server", "unix:socket"]


class FilesTest(GuardedTest):
    def test_token_files_as_editors_save_them(self):
        server = self.serve(*TOKENS)
        load = ["load", "map.csv", "--server", server.address, "--token-file", "own"]
        for number, form in enumerate(
            [
                "{0} read-write\r\n{1} read-only\r\n",
                "# Games\r{0} read-write # Ours\r{1} read-only\r",
                "\ufeff{0} read-write\n{1} read-only",
                "\n\n  {0}\t read-write  \n\n#{1} read-write\n{1} Read-Only\n",
            ]
        ):
            with self.subTest(form):
                writer, reader = f"{WRITER}{number}", f"{READER}{number}"
                replace("tokens", form.format(writer, reader))
                replace("own", f"\ufeff# Ours\r\n{writer} read-write\r\n")
                self.ambit(*load)
                replace("own", f" {reader}\r\n\r\n")
                self.refused("read-only", *load)

    def test_a_bad_token_file_stops_the_server_and_names_the_line(self):
        good = f"{WRITER} read-write\r\n"
        for text, says in [
            ("# None yet\n", "holds no token"),
            (good + READER, "line 2: expected a token, then read-write or read-only"),
            (f"read-only {READER}", "line 1: expected"),
            (f"{READER} {MARK} read-only", "line 1: expected"),
            (f"{good}\r\n{WRITER} read-only", "line 3: repeats the token of line 1"),
            (f'"{WRITER}" read-only', "line 1: a token cannot hold '%' or a quote"),
            (f"{WRITER}%41 read-only", "line 1: a token cannot hold '%' or a quote"),
            (f"{WRITER}é read-only", "line 1: a token is up to 4096 printable ASCII"),
            (f"{WRITER * 400} read-only", "line 1: a token is up to 4096"),
            (good.encode("utf-16"), "is UTF-16"),
        ]:
            with self.subTest(says):
                replace("tokens", text)
                self.refused(f"--token-file: tokens: {says}", *SERVE, *TOKENS)

    def test_a_client_will_not_choose_among_tokens(self):
        self.refused("--token-file: tokens: must hold one token, but has 2", *DUMP, *TOKENS)

    def test_a_secret_given_in_place_of_its_file_is_not_repeated(self):
        for secret in (WRITER, f"a.{MARK}.c", f"a/{MARK}+=", f"/{MARK}", MARK * 900):
            for command in (SERVE, DUMP):
                self.refused(
                    "--token-file: there is no such file", *command, "--token-file", secret
                )
        self.refused("./absent: cannot read it: No such file", *SERVE, "--token-file", "./absent")

    def test_bad_certificates_and_keys_are_named_at_both_ends(self):
        run("openssl", "pkey", "-in", "server.key", "-aes128", "-passout", "pass:x", "-out", "shut")
        lines = Path("server.pem").read_text().splitlines(keepends=True)
        replace("cut", "".join(lines[:3] + lines[-1:]))
        run("openssl", "x509", "-in", "ca.pem", "-key", "ca.key", "-days", "-1", "-out", "old")
        for certificate, key, says in [
            ("server.pem", "", "--tls-cert and --tls-key go together"),
            ("server.key", "server.key", "--tls-cert: server.key: holds no certificate"),
            ("cut", "server.key", "--tls-cert: cut: certificate 1 is damaged"),
            ("old", "ca.key", "--tls-cert: old: the certificate has expired"),
            ("server.pem", "server.pem", "--tls-key: server.pem: holds no private key"),
            ("server.pem", "client.key", "--tls-key: client.key: is not the key of"),
            ("server.pem", "shut", "--tls-key: shut: the key has a passphrase"),
        ]:
            for command in (SERVE, DUMP):
                with self.subTest(says, command=command):
                    self.refused(says, *command, "--tls-cert", certificate, "--tls-key", key)
        self.refused("needs --tls-cert", *SERVE, "--tls-client-ca", "ca.pem")

    def test_a_bad_certificate_for_http_alone_shuts_only_that_port(self):
        run("openssl", "x509", "-in", "ca.pem", "-key", "ca.key", "-days", "-1", "-out", "old")
        http = ["--tls-http-only", "--http", "unix:metrics", "--view"]
        for certificate, says in [
            ("old", "--tls-cert: old: the certificate has expired"),
            ("server.pem", "--tls-key: ca.key: is not the key of"),
            ("absent", "--tls-cert: there is no such file"),
        ]:
            with self.subTest(says):
                tls = ["--tls-cert", certificate, "--tls-key", "ca.key"]
                server = self.serve(*http, *tls, "--http-health", "0")
                self.await_log(server, f"the --http port stays shut: {says}")
                self.await_log(server, "health check listening")
                self.ambit("load", "map.csv", "--server", server.address)
                self.assertFalse(Path("metrics").exists())
        self.refused("go together", *SERVE, *http, "--tls-cert", "server.pem")
        self.refused("map.csv: holds no certificate", *SERVE, *TLS, "--tls-client-ca", "map.csv")
        self.refused("--tls-ca: map.csv: holds no certificate", *DUMP, "--tls-ca", "map.csv")

    def test_certificates_saved_on_windows(self):
        for name in ("server.pem", "server.key", "ca.pem"):
            replace(f"dos-{name}", "\ufeff" + Path(name).read_text().replace("\n", "\r\n"))
        server = self.serve(*identity("dos-server"))
        trust = ["--tls-ca", "dos-ca.pem", "--tls-server-name", "ambit.test"]
        self.ambit("load", "map.csv", "--server", server.address, *trust)


if __name__ == "__main__":
    unittest.main()
