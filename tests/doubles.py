"""Scripted parts. A take is a text file that holds its job, and its scores are any function of that."""

import json
import os
import random
import threading
import time
from pathlib import Path

from mira import Agent, BackendInfo, Draft, Item, Plan, Rubric, Verdict


class ScriptedBackend:
    def __init__(self, before=lambda job: None, **info):
        self.info = BackendInfo(**{"name": "scripted", "outputs": {"text"}} | info)
        self.before = before
        self.jobs = []
        self.lock = threading.Lock()

    def generate(self, job):
        with self.lock:
            self.jobs.append(job)
        self.before(job)
        path = job.folder / "take.txt"
        path.write_text(json.dumps({"prompt": job.prompt, "seed": job.seed}))
        return {"text": path}


def noise(job, item):
    """Scores that depend on the prompt and the seed alone, and mostly fail."""
    return 0.75 * random.Random(f"{job['prompt']}{job['seed']}{item.id}").random()


class ScriptedVerifier:
    name = "scripted"

    def __init__(self, score=noise):
        self.score = score

    def covers(self, item, kinds):
        return "text" in kinds

    def judge(self, files, items):
        job = json.loads(files["text"].read_text())
        found = {item.id: self.score(job, item) for item in items}
        return {name: Verdict.estimated(v, "scripted") if isinstance(v, float) else v for name, v in found.items()}


class CountingPlanner:
    """Its prompts are p1, p2, ... in generation order, so that a test can script each take's scores."""

    name = "counting"

    def __init__(self, items=4):
        self.rubric = Rubric(items=[Item(text=f"wish {number}") for number in range(items)])
        self.revisions = []

    def plan(self, brief, backend):
        return Plan(rubric=self.rubric, draft=Draft(prompt="p1"), lyrics=brief.lyrics)

    def revise(self, revisions, backend):
        first = len(self.revisions) + 2
        self.revisions += revisions
        return [
            Draft(prompt=f"p{number}", phrases={"r1": f"phrase {number}"})
            for number in range(first, first + len(revisions))
        ]


def by_table(table, default=0.1):
    """Scores by prompt, as lists in the rubric's order."""
    return lambda job, item: table[job["prompt"]][int(item.id[1:]) - 1] if job["prompt"] in table else default


def agent(backend=None, score=noise, **options):
    return Agent(backend or ScriptedBackend(), verifiers=[ScriptedVerifier(score)], **options)


def outline(takes):
    return [(take.id, take.parent, take.layer, take.prompt, take.seed, take.score, take.error) for take in takes]


def logged_backend():
    """For child processes: writes each job to the file that LEDGER names, and then takes PAUSE seconds."""

    def before(job):
        with Path(os.environ["LEDGER"]).open("a") as ledger:
            ledger.write(json.dumps([job.prompt, job.seed]) + "\n")
        time.sleep(float(os.environ.get("PAUSE", 0)))

    return ScriptedBackend(before, width=2)
