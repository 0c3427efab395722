"""Takes ambit into a game in each of the ways that docs/install.md gives."""

import json
import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from programs import ROOT, doc_start, run, run_with_server
from server import Server

BUILD = Path(os.environ["AMBIT_BUILD_DIR"])
FLAGS = ["-fno-exceptions", "-fno-rtti"]


class Case(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.game = self.home / "game"
        self.build = self.home / "build"

    def configure_game(self, address, *options):
        shutil.copytree(ROOT / "tests/install/game", self.game)
        start = doc_start("cpp-sdk.md", "cpp").replace("unix:/tmp/ambit.sock", address)
        self.assertTrue(address in start or "AMBIT_SERVER" in start, "it must use our server")
        (self.game / "start.cc").write_text(start)
        (self.game / "start.c").write_text(doc_start("c-sdk.md", "c"))
        options += (f"-DCMAKE_CXX_FLAGS={' '.join(FLAGS)}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        run("cmake", "-S", self.game, "-B", self.build, "-GNinja", *options)

    def compile_command(self, source):
        commands = json.loads((self.build / "compile_commands.json").read_text())
        (command,) = (entry["command"] for entry in commands if entry["file"].endswith(source))
        return command

    def check_no_flag_is_imposed(self):
        self.assertEqual(re.findall(r"(?<= )-[fWOm]\S+", self.compile_command("/start.cc")), FLAGS)


class Installed(Case):
    def test_a_game_finds_and_runs_it(self):
        # It is moved, because nothing installed may name where it was put or built.
        run("cmake", "--install", BUILD, "--prefix", self.home / "first")
        prefix = (self.home / "first").rename(self.home / "prefix")
        for file in prefix.rglob("*.cmake"):
            self.assertNotIn(f"{ROOT}/", file.read_text(), file)
        ambit = prefix / "bin/ambit"

        with Server(ambit) as server:
            self.configure_game(server.address, f"-DCMAKE_PREFIX_PATH={prefix}")
            self.check_no_flag_is_imposed()
            run("cmake", "--build", self.build, "--parallel", "2")
            self.assertEqual(run(self.build / "cpp_start", AMBIT_SERVER=server.address), "7\n")
        self.assertEqual(run_with_server(ambit, self.build / "c_start"), "7\n")
        self.assertEqual(run(self.build / "engine"), "7\n")

        (pc,) = prefix.rglob("ambit.pc")
        flags = run("pkg-config", "--cflags", "--libs", "ambit", PKG_CONFIG_PATH=str(pc.parent))
        program = self.home / "start"
        run("cc", self.game / "start.c", "-o", program, *flags.split())
        self.assertEqual(run_with_server(ambit, program, LD_LIBRARY_PATH=str(pc.parents[1])), "7\n")

        protos = prefix / "share/ambit/proto"
        run("protoc", f"-I{protos}", f"-o{self.home}/set", protos / "ambit/v1/ambit.proto")


class Subdirectory(Case):
    def test_a_game_needs_only_the_sdk(self):
        absent = ["CLI11", "GTest", "hwy", "spdlog"]
        options = (f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in absent)
        self.configure_game(f"unix:{self.home}/unused", f"-DAMBIT_CHECKOUT={ROOT}", *options)
        self.check_no_flag_is_imposed()

        # Compiling the SDK again would take minutes, so only the game's own sources are compiled.
        for source in ["/start.cc", "/start.c"]:
            run("env", "-C", self.build, "sh", "-c", self.compile_command(source))
        rest = run("ninja", "-C", self.build, "-t", "commands", "all")
        built = set(re.findall(r"CMakeFiles/(ambit\w*)\.dir", rest))
        self.assertEqual(built, {"ambit_c", "ambit_client", "ambit_schema", "ambit_wire"})
        self.assertNotIn("-Werror", rest)


@unittest.skipUnless(all(map(shutil.which, ["dpkg-shlibdeps", "file"])), "needs dpkg-dev and file")
class DebianPackage(Case):
    def test_it_holds_the_product_and_names_its_dependencies(self):
        uncompressed = ["-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none"]
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.home, *uncompressed)
        (package,) = self.home.glob("ambit_*.deb")

        depends = run("dpkg-deb", "--field", package, "Depends").strip()
        for name in [r"libc6", r"libgrpc\+\+1", r"libgrpc\+\+-dev", r"libhwy1", r"libspdlog1"]:
            self.assertRegex(depends, name)
        # This machine built it, so it must meet every one.
        control = self.home / "control"
        control.write_text("Source: ambit\n\nPackage: ambit\nArchitecture: any\n")
        run("dpkg-checkbuilddeps", "-I", "-d", depends, control)

        run("dpkg-deb", "--extract", package, self.home / "root")
        usr = self.home / "root/usr"
        for name in ["ambit-config.cmake", "libambit_client.a", "libambit_core.a", "ambit.pc"]:
            self.assertEqual(len(list(usr.rglob(name))), 1, name)
        (library,) = usr.rglob("libambit_c.so.1")
        source = self.home / "start.c"
        source.write_text(doc_start("c-sdk.md", "c"))
        program = self.home / "start"
        link = [library, f"-Wl,-rpath,{library.parent}"]
        run("cc", source, f"-I{usr}/include", *link, "-o", program)
        self.assertEqual(run_with_server(usr / "bin/ambit", program), "7\n")


if __name__ == "__main__":
    unittest.main()
