"""Runs the program that calls the C interface well and badly."""

import os
import unittest

from programs import run
from server import Server


class CallsTest(unittest.TestCase):
    def test_calls(self):
        with Server(os.environ["AMBIT_BINARY"]) as server:
            run(os.environ["AMBIT_CALLS"], server.address, str(server.pid))


if __name__ == "__main__":
    unittest.main()
