"""The service under load, across one SIGKILL: `python -m tests.service.load`.

The backend and listener are stand-ins that cost nothing, so the figures are mira's own and say nothing of a generator.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path
from statistics import median, quantiles
from unittest import mock

import httpx
import psutil

from mira import Agent
from tests.service.harness import ENDED, REQUEST, Server, install, ledger, on_disk, until

POLL_S = 0.25
KILL_AFTER = 0.2
"""The share of runs that have ended when the server is killed."""


class Crowd:
    """Each client submits all its runs at once, and then polls them in turn, as a page would."""

    def __init__(self, url, timeout_s):
        self.url = url
        self.deadline = time.monotonic() + timeout_s
        self.ended = {}
        self.seconds = {"submit": [], "run": [], "list": []}

    def client(self, seeds):
        with httpx.Client(trust_env=False, timeout=60) as http:
            names = [self.submit(http, seed) for seed in seeds]
            for name in names:
                while (run := self.call(http, "run", "GET", f"/v1/runs/{name}"))["status"] not in ENDED:
                    self.call(http, "list", "GET", "/v1/runs?limit=20")
                    time.sleep(POLL_S)
                self.ended[name] = run
            return names == [self.submit(http, seed, timed=False) for seed in seeds]

    def submit(self, http, seed, timed=True):
        options = {"json": {"request": REQUEST, "seed": seed}, "headers": {"Idempotency-Key": f"key {seed}"}}
        return self.call(http, timed and "submit", "POST", "/v1/runs", **options)["id"]

    def call(self, http, kind, method, path, **options):
        while time.monotonic() < self.deadline:
            url, began = until(lambda: self.url), time.perf_counter()
            try:
                answer = http.request(method, url + path, **options).raise_for_status()
            except httpx.TransportError:
                time.sleep(POLL_S)
                continue
            if kind:
                self.seconds[kind].append(time.perf_counter() - began)
            return answer.json()
        raise TimeoutError("The runs did not end.")


def family(server):
    process = psutil.Process(server.process.pid)
    return [process, *process.children()]


def memory_mb(server):
    own, *workers = (process.memory_info().rss / 1e6 for process in family(server))
    return {"server": round(own, 1), "largest_worker": round(max(workers), 1)}


def cpu_s(server):
    return sum(sum(process.cpu_times()[:2]) for process in family(server))


def spread_ms(seconds):
    cuts = quantiles(seconds, n=100, method="inclusive")
    return {"count": len(seconds)} | {f"p{share}": round(1000 * cuts[share - 1], 1) for share in (50, 95, 99)}


def under_load(folder, *, runs, clients, workers, timeout_s=900):
    command, memory = ("serve", "--workers", workers), []
    with ThreadPoolExecutor(clients) as threads, Server(folder, *command) as first:
        crowd = Crowd(first.url, timeout_s)
        outcomes = [threads.submit(crowd.client, range(client, runs, clients)) for client in range(clients)]

        def reach(share):
            until(lambda: len(crowd.ended) >= share * runs or all(each.done() for each in outcomes), timeout_s)

        reach(KILL_AFTER)
        crowd.url = ""  # No client may call a port that is no longer ours.
        first.kill()
        safe, owed = on_disk(folder), len(list(folder.glob("runs/.service/queue/*")))
        with Server(folder, *command) as second:
            second.client.get("/healthz")
            crowd.url = second.url
            for share in (0.4, 0.6, 0.8, 1):
                reach(share)
                memory.append({"runs_ended": len(crowd.ended)} | memory_mb(second))
            keys_held = all(each.result() for each in outcomes)
            listed = second.client.get("/v1/runs?limit=0").json()["total"]
    asked = ledger(folder)
    return {
        "runs_listed": listed,
        "runs_delivered": sum(bool(run["best"] and not run["error"]) for run in crowd.ended.values()),
        "unfinished_at_kill": owed,
        "keys_held": keys_held,
        "takes": sum(len(run["takes"]) for run in crowd.ended.values()),
        "finished_takes_made_again": sum(asked[take] - 1 for take in safe),
        "interrupted_takes_made_again": sum(count - 1 for take, count in asked.items() if take not in safe),
        "latency_ms": {kind: spread_ms(seconds) for kind, seconds in crowd.seconds.items()},
        "memory_mb": memory,
    }


def overhead(folder, *, runs):
    """The same runs one at a time, in turn through a warm service and through `Agent` in this process."""
    variables = install(folder)
    with (
        Server(folder, "serve", "--workers", 1) as server,
        mock.patch.dict(os.environ, variables),
        mock.patch.object(sys, "path", [str(folder / "site"), *sys.path]),
        chdir(folder),
    ):

        def served(seed):
            began, spent = time.time(), cpu_s(server)
            name = server.client.post("/v1/runs", json={"request": REQUEST, "seed": seed}).json()["id"]
            last = server.client.get(f"/v1/runs/{name}/events").text.rpartition("data: ")[2]
            return json.loads(last)["at"] - began, cpu_s(server) - spent

        def direct(seed):
            began, spent = time.time(), time.process_time()
            Agent().refine(REQUEST, seed=seed, out=f"direct/{seed}")
            return time.time() - began, time.process_time() - spent

        _warming, *pairs = [(served(seed), direct(seed)) for seed in range(runs + 1)]
    report = {}
    for way, timings in zip(("service", "direct"), zip(*pairs, strict=True), strict=True):
        walls, cpus = zip(*timings, strict=True)
        report[way] = {"median_ms": round(1000 * median(walls)), "mean_cpu_ms": round(1000 * sum(cpus) / runs)}
    return report


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"runs": 200, "clients": 20, "workers": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    sizes = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as loaded, tempfile.TemporaryDirectory() as idle:
        report = sizes | under_load(Path(loaded), **sizes) | {"per_run": overhead(Path(idle), runs=30)}
    print(json.dumps(report | {"cores": os.cpu_count(), "load_average": round(psutil.getloadavg()[0], 1)}, indent=2))


if __name__ == "__main__":
    main()
