"""Each criterion of `./dev loadtest` passes and fails where it should."""

import contextlib
import io
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from loadtest import criteria, report, settings
from loadtest.results import Measurement, Outcome, Tick, Verdict


def measured(samples=(), memory=(), **fields):
    return Measurement("run", fields, list(samples), list(memory))


class CriteriaTest(unittest.TestCase):
    def test_answers_must_be_checked_and_right(self):
        def passes(checked, wrong, errors):
            run = measured(checked_answers=checked, wrong_answers=wrong, errors=errors)
            return [verdict.passed for verdict in criteria.right(run)]

        self.assertEqual(passes(10, 0, 0), [True, True])
        self.assertEqual(passes(10, 1, 0), [False, True])
        self.assertEqual(passes(0, 0, 0), [False, True])
        self.assertEqual(passes(10, 0, 1), [True, False])

    def test_every_answered_tick_must_use_shared_memory(self):
        for shared, unanswered, passes in [(8, 2, True), (7, 2, False), (0, 10, False)]:
            run = measured(ticks=10, shared_memory_ticks=shared, unanswered_ticks=unanswered)
            self.assertEqual(criteria.shares_memory(run).passed, passes)

    def test_one_percent_late_is_too_many(self):
        for ticks, late, passes in [(9000, 89, True), (9000, 90, False), (0, 0, False)]:
            run = measured(ticks=ticks, late_ticks=late)
            self.assertEqual(criteria.on_time(run, 1).passed, passes)

    def test_memory_may_rise_only_in_warm_up(self):
        def flat(size, times=range(0, 300, 5)):
            run = measured(memory=[(time, size(time)) for time in times], seconds=300)
            return criteria.flat_memory(run, 5).passed

        self.assertTrue(flat(lambda time: 40 + min(time, 60)))
        self.assertTrue(flat(lambda time: 150 if time == 290 else 100))
        self.assertFalse(flat(lambda time: 100 + time / 20))
        self.assertFalse(flat(lambda time: 100 if time < 200 else 110))
        self.assertFalse(flat(lambda _: 100, times=[0, 10, 100]))

    def test_every_world_must_be_answered(self):
        for answered in True, False:
            run = measured([Tick(0, 1, True, 0), Tick(0, 1, True, 0), Tick(0, 1, answered, 1)])
            run.report["worlds"] = 2
            self.assertEqual(criteria.all_worlds_tick(run).passed, answered)

    def test_a_fault_must_be_felt_and_outlived(self):
        for outages, checked, passes in [(1, 5, True), (0, 5, False), (1, 0, False)]:
            run = measured(outages=outages, checked_after_outage=checked)
            self.assertEqual(criteria.recovered(run).passed, passes)

    def test_the_rate_must_be_held_again_after_a_fault(self):
        def verdict(late_ticks):
            ticks = [Tick(k / 10, 101 if k in late_ticks else 5, True, 0) for k in range(60)]
            return criteria.on_time_again(measured(ticks, hz=10), since=2, span=1, max_late=1)

        self.assertEqual(verdict(range(15, 35)).found, "1.5 s after the fault")
        self.assertTrue(verdict(range(15, 50)).passed)
        self.assertFalse(verdict(range(15, 51)).passed)
        self.assertFalse(verdict(range(20, 60, 10)).passed)

    def test_ratios(self):
        for usual, large, passes in [(2, 24, True), (2, 25, False), (0, 1, False), (1, 0, False)]:
            self.assertEqual(criteria.in_proportion("time", "ms", usual, large, 12).passed, passes)

    def test_a_log_in_the_report_stays_in_its_cell(self):
        outcome = Outcome("run", [Verdict("One", "a|b\nc", False), Verdict("Two", "", True)])
        text = report.render(settings.parse([]), [outcome], "plot.svg")
        self.assertRegex(text, r"\| FAIL +\| run +\| One +\| a\\\|b c +\|\n")
        self.assertIn("**FAIL**: 1 of 2", text)

    def test_a_bad_flag_is_named(self):
        for flag, value in [
            ("--runs", "steady,quick"),
            ("--hz", "nan"),
            ("--count", "1.5"),
            ("--watchers", "100001"),
            ("--server-cpus", "3"),
        ]:
            with contextlib.redirect_stderr(io.StringIO()) as said, self.assertRaises(SystemExit):
                settings.parse([flag, value])
            self.assertRegex(said.getvalue(), f"error: (argument )?{flag}: ")


if __name__ == "__main__":
    unittest.main()
