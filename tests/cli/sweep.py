"""Every request of MuRA-Bench through the installed `mira run`: `python -m tests.cli.sweep mura-bench.json`."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

MIRA = Path(sys.executable).with_name("mira")


def run(request):
    """The result, or None if the command failed, and the seconds that it took."""
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        done = subprocess.run([MIRA, "run", "--json", "--", request], cwd=folder, capture_output=True)
        return json.loads(done.stdout) if done.returncode == 0 else None, time.perf_counter() - began


def tally(result):
    [best] = [take for take in result["takes"] if take["id"] == result["best"]]
    for item in result["rubric"]["items"]:
        passed = best["verdicts"][item["id"]]["passed"]
        outcome = {True: "met", False: "failed", None: "unchecked"}[passed]
        yield f"all {outcome}"
        if item["source"] == "stated":
            yield f"stated {outcome}"
            if item["check"] and (item["check"]["kind"] in ("tempo", "key") or passed is False):
                yield f"stated {item['check'].get('name', item['check']['kind'])} {outcome}"


def main():
    results, seconds = zip(*(run(entry["prompt"]) for entry in json.loads(Path(sys.argv[1]).read_bytes())), strict=True)
    report = {
        "requests": len(results),
        "errors": results.count(None),
        "median_s": round(median(seconds), 1),
        "longest_s": round(max(seconds), 1),
        "peak_mb": round(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000),  # Linux counts kilobytes.
        "items": dict(sorted(Counter(name for result in results if result for name in tally(result)).items())),
    }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
