"""`ambit loadtest` while its server, or another run, is killed or paused."""

import os
import signal
import time
import unittest
from contextlib import contextmanager
from pathlib import Path

from bystander import call, worlds
from load_run import AMBIT, ENDLESS, PATIENCE, SMALL, Run

from server import Server
from waiting import eventually


@contextmanager
def paused(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class FaultsTest(unittest.TestCase):
    def assert_recovers(self, run):
        run.wait_for_answers(10)
        report = run.stop()
        self.assertGreaterEqual(report["outages"], 1)
        self.assertTrue(0 < report["checked_after_outage"] < report["checked_answers"], report)
        rows = run.samples()
        self.assertEqual(report["ticks"], len(rows))
        self.assertEqual(report["late_ticks"], sum(row["status"] != "ok" for row in rows))
        return report

    def test_each_scene_carries_on_through_a_restart(self):
        flags = f"{SMALL} {ENDLESS} --scene"
        with (
            Server(AMBIT) as server,
            Run(f"{flags} mmo", server) as mmo,
            Run(f"{flags} rts", server) as rts,
            Run(f"{flags} racing", server) as racing,
        ):
            runs = (mmo, rts, racing)
            for run in runs:
                run.wait_for_answers()
            server.kill()
            for run in runs:
                run.wait_for_log("outage: no answer")
            server.start()
            for run in runs:
                self.assertGreater(self.assert_recovers(run)["unanswered_ticks"], 0)
                self.assertIn("outage", [row["status"] for row in run.samples()])
            self.assertEqual(worlds(server), {})

    def test_a_stall_counts_against_every_tick_that_it_delays(self):
        with Server(AMBIT) as server, Run(f"{SMALL} {ENDLESS} --timeout 60", server) as run:
            run.wait_for_answers()
            with paused(server.pid):
                time.sleep(0.7)
            run.wait_for_answers(20)
            report = run.stop()
            # Only one was in flight, but ten were due in the stall's first half second.
            self.assertGreaterEqual(sum(float(r["latency_ms"]) > 150 for r in run.samples()), 9)
            self.assertGreaterEqual(report["late_ticks"], 9)
            self.assertFalse(report["held"])

    def test_it_carries_on_through_a_pause_longer_than_its_timeout(self):
        flags = f"{SMALL} {ENDLESS} --timeout 0.5 --worlds 2"
        with Server(AMBIT) as server, Run(flags, server) as run:
            run.wait_for_answers()
            with paused(server.pid):
                run.wait_for_log("outage: no reply")
                time.sleep(0.6)
            run.wait_for_answers(40)
            self.assertGreater(self.assert_recovers(run)["max_ms"], 1000)

    def test_it_ends_with_errors_if_the_server_never_returns(self):
        with Server(AMBIT) as server, Run(f"{SMALL} --seconds 2 --timeout 0.1", server) as run:
            run.wait_for_log("running")
            server.kill()
            report = run.report(status=1)
            self.assertEqual((report["ticks"], report["checked_after_outage"]), (40, 0))
            self.assertEqual(report["errors"], [r["status"] for r in run.samples()].count("error"))
            self.assertIn("the run ended in an outage", run.log())

    def test_it_skips_ticks_that_it_cannot_keep_up_with(self):
        with Run(f"{SMALL} --worlds 4 --clients 1 --seconds 2 --timeout 0.1") as run:
            run.wait_for_log("running")
            with paused(run.process.pid):
                time.sleep(0.5)
            run.process.wait(PATIENCE)
            statuses = [row["status"] for row in run.samples()]
        self.assertEqual(len(statuses), 160)
        self.assertIn("skipped", statuses)

    def test_a_deleted_world_is_an_error(self):
        with Server(AMBIT) as server, Run(f"{SMALL} {ENDLESS}", server) as run:
            run.wait_for_answers(1)
            call(server, "DeleteWorld", name=next(iter(worlds(server))))
            run.wait_until(lambda: "error" in [row["status"] for row in run.samples()])
            self.assertGreater(run.stop(status=1)["errors"], 0)

    def test_a_run_killed_mid_tick_disturbs_no_other(self):
        flags = f"{SMALL} {ENDLESS}"
        with Server(AMBIT) as server, Run(flags, server) as beside:
            # It cannot keep up, so it always has a tick in flight.
            with Run(f"--count 5000 --hz 1000 {ENDLESS}", server) as killed:
                killed.wait_for_answers(2)
            with Run(flags, server) as after:
                for run in (after, beside):
                    run.wait_for_answers()
                    self.assertGreater(run.stop()["checked_answers"], 0)
            eventually(lambda: [world.watches for world in worlds(server).values()] == [0])

    def test_its_own_server_is_started_again_and_never_outlives_it(self):
        with Run(f"{SMALL} {ENDLESS}") as run:
            run.wait_for_answers()
            os.kill(run.server_pid(), signal.SIGKILL)
            run.wait_for_log("outage")
            run.wait_for_answers()
            second = run.server_pid()
            self.assert_recovers(run)
            self.assertFalse(is_running(second))
            self.assertEqual(list(run.folder.glob("ambit-*")), [])
        with Run(f"{SMALL} {ENDLESS}") as run:
            run.wait_for_answers(1)
            server = run.server_pid()
            run.process.kill()
            eventually(lambda: not is_running(server))

    def test_a_crash_of_its_own_server_is_an_error(self):
        with Run(f"{SMALL} {ENDLESS}") as run:
            run.wait_for_answers(1)
            os.kill(run.server_pid(), signal.SIGALRM)
            run.wait_for_log(f"the server ended with signal {signal.SIGALRM.value}")
            run.wait_for_answers()
            self.assertEqual(run.stop(status=1)["errors"], 1)


if __name__ == "__main__":
    unittest.main()
