"""TLS and tokens in the commands, and so in the C++ SDK, and in a C program."""

import os
import re
import socket
import stat
import subprocess
import unittest
from pathlib import Path

from guarded import (
    AMBIT,
    MUTUAL,
    READER,
    TLS,
    TOKENS,
    TRUST,
    WRITER,
    WRONG,
    GuardedTest,
    identity,
    replace,
)
from programs import run
from waiting import eventually

CLIENT = [*TRUST, *identity("client")]

# In an order that works, with whether each needs the right to write.
COMMANDS = {
    "load": (True, "map.csv"),
    "dump": (False, ""),
    "query": (False, "all"),
    "nearest": (False, "-k 1 --at 0,0"),
    "cast": (False, "--from 0,1 --to 0,-1"),
    "ground": (False, "points.csv --world solid"),
    "pairs": (False, ""),
    "watch": (False, "all --count 1"),
    "replay": (True, "trace.csv --watch-radius 1"),
    "track project": (True, "track.csv map.csv"),
    "track place": (True, "track.csv places.csv"),
    "loadtest": (True, "--count 20 --hz 20 --seconds 0.1 --clients 1 --timeout 60"),
}


class CommandsTest(GuardedTest):
    def names(self, *group):
        listed = self.ambit(*group, "--help").partition("Subcommands:\n")[2].split("\n\n")[0]
        return re.findall(r"^  (\w+)", listed, re.MULTILINE)

    def test_the_list_has_every_command_that_takes_a_server(self):
        every = [*self.names(), *(f"track {name}" for name in self.names("track"))]
        taking = {name for name in every if "\n  --server " in self.ambit(*name.split(), "--help")}
        self.assertEqual(taking, {*COMMANDS, "health"})

    def test_every_command_over_mutual_tls_with_tokens(self):
        replace("trace.csv", "tick,id,x,y\n0,1,0,0\n")
        replace("track.csv", "x,y,left,right\n0,0,5,5\n100,0,5,5\n100,100,5,5\n0,100,5,5\n")
        replace("places.csv", "along,offset\n0,0\n")
        replace("points.csv", "x,y,z\n0,0,1\n")
        replace("floor.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        server = self.serve(*MUTUAL, *TOKENS, "--level", "floor.obj", "--world", "solid", tcp=True)
        for name, (writes, rest) in COMMANDS.items():
            with self.subTest(name):
                command = [*name.split(), *rest.split(), "--server", server.address, *CLIENT]
                self.refused("none was sent; give --token-file", *command)
                if writes:
                    self.refused("token: is read-only", *command, AMBIT_CLIENT_TOKEN=READER)
                self.ambit(*command, "--token-file", "writer" if writes else "reader")

    def test_variables_stand_for_the_flags_of_both_ends(self):
        shared = {
            "AMBIT_TLS_CERT": "server.pem",
            "AMBIT_TLS_KEY": "server.key",
            "AMBIT_TLS_CLIENT_CA": "ca.pem",
            "AMBIT_TOKEN_FILE": "tokens",
            "AMBIT_CLIENT_TLS_CA": "ca.pem",
            "AMBIT_CLIENT_TLS_CERT": "client.pem",
            "AMBIT_CLIENT_TLS_KEY": "client.key",
            "AMBIT_CLIENT_TLS_SERVER_NAME": "ambit.test",
        }
        shared["AMBIT_SERVER"] = self.serve(env=dict(shared)).address
        self.ambit("load", "map.csv", **shared, AMBIT_CLIENT_TOKEN=WRITER)
        self.assertEqual(
            self.ambit("query", "all", **shared, AMBIT_CLIENT_TOKEN_FILE="reader"), "7\n"
        )
        self.refused(
            "token: the server does not accept", "dump", **shared, AMBIT_CLIENT_TOKEN=WRONG
        )
        self.assertEqual(self.ambit("query", "all", "--entities", "map.csv", **shared), "7\n")

    def test_each_fault_of_tls_is_named(self):
        plain, tls, mutual = (self.serve(*flags, tcp=True) for flags in ([], TLS, MUTUAL))
        untrusted = "from an authority that this client does not trust"
        for server, flags, says in [
            (tls, [], "It may require TLS"),
            (tls, ["--tls", "--tls-server-name", "ambit.test"], untrusted),
            (tls, ["--tls-ca", "other-ca.pem", "--tls-server-name", "ambit.test"], untrusted),
            (tls, ["--tls-ca", "ca.pem"], "its certificate is for another name"),
            (plain, TRUST, "not serve TLS"),
            (mutual, TRUST, "client certificate"),
            (mutual, [*TRUST, *identity("stranger")], "client certificate"),
        ]:
            with self.subTest(says, flags=flags):
                self.refused(says, "load", "map.csv", "--server", server.address, *flags)
        self.ambit("load", "map.csv", "--server", tls.address, *TRUST)
        self.ambit("load", "map.csv", "--server", mutual.address, *CLIENT)

    def test_a_client_past_the_limit_is_told_why_over_tls(self):
        server = self.serve(*MUTUAL, "--max-connections", "1")
        command = [AMBIT, "health", "--server", server.address, "--timeout", "60", *CLIENT]

        def refused():
            with socket.socket(socket.AF_UNIX) as other:
                other.connect(server.address.removeprefix("unix:"))
                done = subprocess.run(command, capture_output=True, text=True, check=False)
            return "limit of 1 connections (--max-connections)" in done.stderr

        # `other` is itself refused if the connection that saw the server start still counts.
        eventually(refused)

    def test_a_token_on_the_command_line_is_refused_and_not_repeated(self):
        for words in (["--token", WRITER], [f"--token={WRITER}"]):
            self.assertIn("--token-file", self.ambit("dump", *words, status=2))

    def test_a_sockets_mode_is_not_the_umasks(self):
        self.addCleanup(os.umask, os.umask(0))
        ports = ["--http", "unix:http", "--http-health", "unix:health"]
        for umask, flags, mode in [
            (0o000, [], 0o600),
            (0o002, [], 0o600),
            (0o077, ["--socket-mode", "660"], 0o660),
        ]:
            os.umask(umask)
            server = self.serve(*flags, *ports)
            self.await_log(server, "health check listening")
            self.ambit("health", "--server", server.address, "--timeout", "60")
            for path in (server.address.removeprefix("unix:"), "http", "health"):
                self.assertEqual(stat.S_IMODE(Path(path).stat().st_mode), mode)
            server.kill()
        self.assertIn("octal", self.ambit("serve", "--socket-mode", "680", status=2))

    def test_the_c_sdk(self):
        server = self.serve(*MUTUAL, *TOKENS)
        self.assertRegex(
            run(AMBIT.with_name("ambit_c_access"), server.address, "writer"),
            r"\A0 created\n16 token: the server does not accept it\n"
            r"3 token: a token is up to .*break\n16 tls: .*does not trust.*\n\Z",
        )


if __name__ == "__main__":
    unittest.main()
