"""Public profiles from other projects give their published totals, before and after export."""

import csv

import pytest

import machine
from harness import SAMPLES, weight


def expectations():
    if not SAMPLES.is_dir():
        skip = pytest.mark.skip(reason=machine.NEEDS["public samples"][0])
        return [pytest.param(None, marks=skip)]
    with open(SAMPLES / "expected.tsv", newline="") as table:
        return [pytest.param(row, id=row["file"]) for row in csv.DictReader(table, delimiter="\t")]


@pytest.mark.parametrize("expected", expectations())
def test_total_and_hottest_leaf(work, expected):
    original = SAMPLES / expected["file"]
    for export in ("pprof", "folded"):
        result = work.bprof(f"--export={export}", "--no-demangle", "-i", original, "-o", export)
        assert "skipped" not in result.stderr
    for profile in (original, "pprof", "folded"):
        view = work.view("--flat", "--no-demangle", "-i", profile)
        hottest = weight(view, "self", function=expected["hottest_leaf"])
        assert view["total"] == pytest.approx(float(expected["total_weight"]), rel=0, abs=1e-9)
        assert hottest == pytest.approx(float(expected["leaf_self_weight"]), rel=0, abs=1e-9)
        assert hottest >= max(row["self"] for row in view["rows"])
