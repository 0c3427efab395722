"""Folders stay small, and a field of an entity is not retyped in every layer."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOT_SOURCE = {"__pycache__", "bin", "obj"}


def files_under(*tops):
    for top in tops:
        for path in sorted((ROOT / top).rglob("*")):
            if path.is_file() and not NOT_SOURCE & set(path.relative_to(ROOT).parts):
                yield path


class LayoutTest(unittest.TestCase):
    def test_no_folder_has_more_than_40_files(self):
        folders = [
            path.parent for path in files_under("proto", "core", "server", "client", "tests")
        ]
        self.assertGreater(len(folders), 400)
        self.assertEqual({folder for folder in folders if folders.count(folder) > 40}, set())

    def test_a_field_is_named_in_at_most_20_files(self):
        naming = [
            path
            for path in files_under("proto", "core", "server", "client")
            if not {"tests", "Tests"} & set(path.relative_to(ROOT).parts)
            and re.search(rb"visible_?range", path.read_bytes(), re.IGNORECASE)
        ]
        self.assertIn(ROOT / "proto/ambit/v1/entities.proto", naming)
        self.assertLessEqual(len(naming), 20, naming)


if __name__ == "__main__":
    unittest.main()
