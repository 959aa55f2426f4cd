"""Runs numba's own CUDA tests, and expects 95% of those that aren't skipped to pass, and a cause for each failure.

usage: numba_suite.py RESULTS [PATTERN...]

Outcomes are kept in the folder RESULTS, and a test that has one there doesn't run again. WORKERS says how many
processes run tests. One is replaced when a test crashes it or spoils its context.
"""

import faulthandler
import json
import os
import subprocess
import sys
import unittest
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

WORKERS = int(os.environ.get("WORKERS", "1"))
SECONDS_FOR_A_TEST = 600


def tests_of(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for member in suite:
        if isinstance(member, unittest.TestSuite):
            yield from tests_of(member)
        else:
            yield member


def read(results: Path) -> dict[str, list[str]]:
    """Each test's last outcome, with its details."""
    rows = [json.loads(line) for file in results.glob("*.jsonl") for line in file.read_text().splitlines()]
    return {name: rest for name, *rest in rows}


def work(results: Path, share: int, patterns: list[str]) -> None:
    from numba import cuda
    from numba.testing.loader import TestLoader

    def note(*row: str) -> None:
        with (results / f"{share}.jsonl").open("a") as file:
            print(json.dumps(row), file=file)

    done = read(results)
    # Some tests reset the context, and earlier ones keep kernels from it.
    tests = sorted(tests_of(TestLoader().loadTestsFromName("numba.cuda.tests")), key=lambda test: test.id())
    for test in tests[share::WORKERS]:
        name = test.id().removeprefix("numba.cuda.tests.")
        if name in done or not any(fnmatch(name, pattern) for pattern in patterns):
            continue
        note(name, "failed", "the process ended")
        faulthandler.dump_traceback_later(SECONDS_FOR_A_TEST, exit=True)
        result = unittest.TestResult()
        unittest.TestSuite([test]).run(result)
        if not result.wasSuccessful():
            note(name, "failed", "\n".join(trace for _, trace in result.failures + result.errors))
            cuda.synchronize()
        elif result.skipped:
            note(name, "skipped", result.skipped[0][1])
        else:
            note(name, "passed", "")


def known_causes() -> dict[str, str]:
    """In the file, each paragraph is a cause and then its tests."""
    paragraphs = Path(__file__).with_name("numba_failures.txt").read_text().strip().split("\n\n")
    return {test: cause for cause, *tests in map(str.splitlines, paragraphs) for test in tests}


def supervise(results: Path, share: int, patterns: list[str]) -> None:
    file = results / f"{share}.jsonl"
    file.touch()
    size = -1
    while size < (size := file.stat().st_size):
        if subprocess.call([sys.executable, __file__, "--worker", results, str(share), *patterns]) == 0:
            return
    sys.exit("a worker fails before it runs a test")


def main(results: Path, patterns: list[str]) -> None:
    results.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(WORKERS) as pool:
        list(pool.map(lambda share: supervise(results, share, patterns), range(WORKERS)))

    outcomes, causes = read(results), known_causes()
    unexplained = 0
    for name, (outcome, details) in outcomes.items():
        if outcome == "failed":
            cause = next((cause for pattern, cause in causes.items() if fnmatch(name, pattern)), None)
            print(f"{name}: {cause or details}")
            unexplained += cause is None
    counts = Counter(outcome for outcome, _ in outcomes.values())
    share = counts["passed"] / (counts["passed"] + counts["failed"])
    print(f"{dict(counts)}: {share:.1%} passed, and {unexplained} failures have no known cause")
    sys.exit(share < 0.95 or unexplained > 0)


if __name__ == "__main__":
    if sys.argv[1] == "--worker":
        work(Path(sys.argv[2]), int(sys.argv[3]), sys.argv[4:])
    else:
        main(Path(sys.argv[1]), sys.argv[2:] or ["*"])
