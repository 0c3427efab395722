"""The image, and `./dev loadtest` at a tiny size. `./dev test docker` runs this."""

import json
import os
import re
import secrets
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

DEV = Path(__file__).resolve().parents[2] / "dev"
RECOVERY_TEST = DEV.parent / "build/release/bin/ambit_recovery_test"
IMAGE = f"ambit-test:{secrets.token_hex(4)}"
CONFINED = ["--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--network=none"]


def docker(*arguments):
    return subprocess.check_output(["docker", *arguments], text=True, timeout=120).strip()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.2)


def setUpModule():
    os.environ["AMBIT_IMAGE"] = IMAGE
    subprocess.run([DEV, "image"], check=True)
    unittest.addModuleCleanup(docker, "image", "rm", IMAGE)
    os.environ["AMBIT_NO_BUILD"] = "1"


class ImageTest(unittest.TestCase):
    def test_is_small_and_not_root(self):
        (image,) = json.loads(docker("image", "inspect", IMAGE))
        self.assertLess(image["Size"], 150e6)
        self.assertRegex(image["Config"]["User"], r"^[1-9]\d*:[1-9]\d*$")

    def test_has_licences_and_nothing_of_apt(self):
        container = docker("create", IMAGE)
        self.addCleanup(docker, "rm", container)
        files = subprocess.check_output(f"docker export {container} | tar t", shell=True).split()
        self.assertIn(b"usr/share/doc/libc6/copyright", files)
        self.assertEqual([name for name in files if b"/apt/" in name], [])

    def test_serves_confined_on_a_new_volume_until_sigterm(self):
        socket = "--volume=/run/ambit", "--env=AMBIT_LISTEN=unix:/run/ambit/ambit.sock"
        server = docker("run", "--detach", *CONFINED, *socket, "--health-interval=0.3s", IMAGE)
        self.addCleanup(docker, "rm", "--force", "--volumes", server)
        wait_until(lambda: docker("inspect", "-f", "{{.State.Health.Status}}", server) == "healthy")
        docker("kill", "--signal=TERM", server)
        self.assertEqual(docker("wait", server), "0")

    def test_a_command_can_start_its_own_server_confined(self):
        load = "loadtest --count 100 --seconds 0.1 --json".split()
        report = json.loads(docker("run", "--rm", *CONFINED, IMAGE, *load))
        self.assertGreater(report["checked_answers"], 0)


class SharedMemoryTest(unittest.TestCase):
    """The server and the game are confined, and have different users."""

    def serve(self, *flags):
        server = docker("run", "--detach", *CONFINED, "--health-interval=0.3s", *flags, IMAGE)
        self.addCleanup(docker, "rm", "--force", "--volumes", server)
        wait_until(lambda: docker("inspect", "-f", "{{.State.Health.Status}}", server) == "healthy")
        return server

    def assert_shared(self, address, *flags):
        game = "run", "--rm", "--user=4321:4321", *CONFINED[:-1], *flags, IMAGE
        load = f"loadtest --server {address} --count 5000 --seconds 0.5 --json".split()
        report = json.loads(docker(*game, *load))
        self.assertEqual(report["shared_memory_ticks"], report["ticks"])
        self.assertGreater(report["checked_answers"], 0)

    def test_with_only_a_socket_volume_in_common(self):
        volume = docker("volume", "create")
        self.addCleanup(docker, "volume", "rm", volume)
        listen = "--env=AMBIT_LISTEN=unix:/run/ambit/s", "--env=AMBIT_SOCKET_MODE=666"
        self.serve(f"--volume={volume}:/run/ambit", *listen)
        self.assert_shared("unix:/other/s", "--network=none", f"--volume={volume}:/other:ro")

    def test_with_only_a_network_namespace_in_common(self):
        server = self.serve("--env=AMBIT_LISTEN=127.0.0.1:7420")
        self.assert_shared("localhost:7420", f"--network=container:{server}")


class FullServerTest(unittest.TestCase):
    def test_a_server_that_fills_its_container_takes_everything_back(self):
        command = [RECOVERY_TEST, "--gtest_brief=1", "--gtest_filter=FullServerTest.*"]
        mib = os.environ.get("AMBIT_CONTAINER_MIB", "256")
        subprocess.run(command, env=os.environ | {"AMBIT_CONTAINER_MIB": mib}, check=True)


class LoadtestTest(unittest.TestCase):
    def setUp(self):
        self.out = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, flags):
        tiny = "--count 2000 --hz 20 --seconds 2 --brief-seconds 1 --worlds 10"
        command = [DEV, "loadtest", "--out", self.out, *f"{tiny} {flags}".split()]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True)
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        return process

    def finish(self, process, status):
        process.wait(timeout=600)
        report = (self.out / "report.md").read_text()
        self.assertEqual(process.returncode, status, report)
        self.assertEqual(self.containers(), [])
        return report

    def containers(self, *filters):
        rows = docker("ps", "--all", "--format={{.ID}} {{.Image}}", *filters).splitlines()
        return [container for container, image in map(str.split, rows) if image == IMAGE]

    def assert_right_and_plotted(self, report, runs):
        plot = " ".join(ElementTree.parse(self.out / "latency.svg").getroot().itertext())
        for run in runs:
            for criterion in "no wrong answer", "no error":
                self.assertRegex(report, rf"(?i)\| pass +\| {re.escape(run)} +\|[^|]*{criterion}")
            self.assertIn(run, plot)

    def test_every_fault_is_outlived_in_a_pod(self):
        # The machine may be busy, so any tick may be late.
        report = self.finish(self.start("--layouts pod --runs faults --max-late 101"), 0)
        faults = "server killed", "server paused", "server restarted", "client killed"
        self.assert_right_and_plotted(report, [f"{fault} (pod)" for fault in faults])

    def test_the_other_runs_are_right_over_the_socket_and_a_miss_fails(self):
        flags = "--layouts socket --runs steady,worlds,scale --max-late 0"
        report = self.finish(self.start(flags), 1)
        runs = "steady", "small worlds", "scale"
        self.assert_right_and_plotted(report, [f"{run} (socket)" for run in runs])
        self.assertRegex(report, r"\| pass +\| steady \(socket\) +\| Ticks go through shared")
        self.assertRegex(report, r"\| FAIL +\| steady \(socket\) +\| Under 0% of ticks late")

    def test_ctrl_c_leaves_nothing(self):
        process = self.start("--layouts socket --runs steady --seconds 300")
        wait_until(lambda: len(self.containers("--filter=status=running")) == 2)
        containers = json.loads(docker("inspect", *self.containers()))
        volumes = {mount["Name"] for each in containers for mount in each["Mounts"]}
        self.assertEqual(len(volumes), 2)
        os.killpg(process.pid, signal.SIGINT)
        self.assertIn("stopped by SIGINT", self.finish(process, 130))
        self.assertEqual(volumes & set(docker("volume", "ls", "--quiet").split()), set())


if __name__ == "__main__":
    unittest.main()
