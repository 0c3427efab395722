"""A strict reader of Prometheus's text format."""

import re

NAME = r"[a-z_][a-z0-9_]*"
# Stricter than the format, which allows control characters.
LABEL = rf'({NAME})="((?:[^"\\\x00-\x1f\x7f-\x9f]|\\["\\n])+)"'
SAMPLE = re.compile(rf"(?P<name>{NAME})(?:\{{(?P<labels>{LABEL}(?:,{LABEL})*)\}})? (?P<value>\S+)")
SUFFIXES = {"counter": [""], "gauge": [""], "histogram": ["_bucket", "_sum", "_count"]}


def unescape(text):
    return re.sub(r"\\(.)", lambda escape: escape[1].replace("n", "\n"), text)


class Scrape:
    """Raises AssertionError for text that is not valid, or that repeats a series."""

    def __init__(self, body):
        self.families = set()
        self.samples = {}
        *lines, rest = body.decode().split("\n")
        assert rest == "", rest
        allowed = []
        for line in lines:
            if declared := re.fullmatch(rf"# TYPE ({NAME}) (\w+)", line):
                family, kind = declared.groups()
                assert family not in self.families, line
                assert family.endswith("_total") == (kind == "counter"), line
                self.families.add(family)
                allowed = [family + suffix for suffix in SUFFIXES[kind]]
            elif not re.fullmatch(rf"# HELP {NAME} [ -~]+", line):
                sample = SAMPLE.fullmatch(line)
                assert sample and sample["name"] in allowed, line
                labels = re.findall(LABEL, sample["labels"] or "")
                key = sample["name"], frozenset((name, unescape(text)) for name, text in labels)
                assert key not in self.samples, line
                self.samples[key] = float(sample["value"])

    def value(self, name, **labels):
        return self.samples[name, frozenset(labels.items())]

    def series(self, name):
        """The labels and the value of each."""
        return [(dict(key[1]), value) for key, value in self.samples.items() if key[0] == name]
