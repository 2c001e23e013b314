"""Runs to look at. Each take is a tone of its own pitch, so that a test can tell which one it hears."""

import json
import shutil
import time
import wave
from pathlib import Path

import numpy as np

from mira import Agent, BackendInfo, Draft, GenerationFailed, Item, Plan, Rubric, Verdict, audio
from mira.core.context import Answer
from mira.core.evidence import Card
from mira.core.operation import Operation
from mira.core.options import Options
from mira.core.planner import Brief
from mira.core.span import Span
from mira.core.take import Take
from mira.run import events
from tests.doubles import ScriptedBackend, ScriptedVerifier, agent
from tests.sounds import band, clip, times, tone

RATE, SECONDS = 8000, 12
MARKUP = '</script></title><img src=x onerror="window.ran=1"><script>window.ran=1</script> <!-- &amp;'
PROMPTS = ["a calm waltz for piano", "a slow waltz for piano and harp", "a broken waltz", "a loud waltz"]
SCORES = dict(zip(PROMPTS, [(0.2, 0.9), (0.9, 0.7), None, (0.1, 0.3)], strict=True))


def pitch_hz(prompt):
    return 400 + 300 * PROMPTS.index(prompt) if prompt in PROMPTS else 2000


class Tones:
    """Fails on "broken"."""

    def __init__(self, title=None):
        self.info = BackendInfo(name="tones", outputs={"audio", "text"})
        self.title = title

    def generate(self, job):
        if "broken" in job.prompt:
            raise GenerationFailed("the generator gave up")
        files = {"audio": job.folder / "a.wav", "text": job.folder / "a.txt", "row_matrix": job.folder / "a.csv"}
        samples = 10_000 * np.sin(2 * np.pi * pitch_hz(job.prompt) * np.arange(RATE * SECONDS) / RATE)
        with wave.open(str(files["audio"]), "wb") as sound:
            sound.setparams((1, 2, RATE, 0, "NONE", ""))
            sound.writeframes(samples.astype("<i2").tobytes())
        files["text"].write_text(json.dumps({"prompt": job.prompt, "seed": job.seed}))
        files["row_matrix"].write_text("0,11,7\n")
        if self.title:
            files["abc"] = job.folder / "a.abc"
            files["abc"].write_text(f"X:1\nT:{self.title}\nM:3/4\nL:1/4\nK:C\nCEG|c3|]\n")
            job.warn(self.title)
        return files


class Band:
    """Plays at 120 BPM whatever it is asked, and waits while a file called `hold` exists."""

    info = BackendInfo(name="band")

    def generate(self, job):
        while Path("hold").exists():
            time.sleep(0.01)
        dying_away = np.minimum(1, (SECONDS - times(SECONDS)) / 3)
        audio.write(clip(band(120, SECONDS) * dying_away), job.folder / "a.wav")
        return {"audio": job.folder / "a.wav"}


class Researcher:
    """Writes PROMPTS in turn, and says `words` wherever a planner can say anything."""

    name = "researcher"

    def __init__(self, words):
        self.words = words
        self.prompts = iter(PROMPTS)

    def for_run(self, context):
        self.context = context
        return self

    def plan(self, brief, backend):
        words = self.words
        self.context.keep(Answer(key="a", kind="tool", purpose="search", query=words, reply=f"reply: {words}"))
        self.context.keep(Answer(key="b", kind="chat", purpose="rubric", prompt_tokens=1200, completion_tokens=34))
        card = Card(tool="search", query=words, claim=f"claim: {words}", support=words, confidence=0.8)
        cards = (card, card.model_copy(update={"claim": "it has a kazoo", "rejected": "no support"}))
        rubric = Rubric(items=[Item(text=text) for text in ("with harp", f"gentle {words}", "nostalgic")])
        return Plan(rubric=rubric, draft=Draft(prompt=next(self.prompts)), cards=cards, lyrics=words)

    def revise(self, revisions, backend):
        return [Draft(prompt=next(self.prompts), action=self.words, phrases={"r1": self.words}) for _ in revisions]


def waltz(folder, words="in three"):
    """t1 misses the harp. Of its children t2 passes and t3 fails to generate, and t4 is a worse child of t2."""

    def score(job, item):
        if item.id == "r3":
            return Verdict.unchecked("no listener")
        return Verdict.estimated(SCORES[job["prompt"]][int(item.id[1:]) - 1], f"heard {words}")

    parts = {"planner": Researcher(words), "verifiers": [ScriptedVerifier(score)]}
    return Agent(Tones(title=words), **parts, budget=4, paper=True).refine(f"A waltz, {words}", out=folder)


RAW_HZ, MENDED_HZ = 400, 700
CHANGES = ("dropped bars 3 to 4", "1.4% faster")


def mended(folder, *, imported=False):
    """A written-out journal. t1 is too long and has a gap. Of its edits, t2 is a 5-second loop that wins, 12 dB quieter
    and with a stem and an intro, t3 harms the harp and t4 gains nothing. Unless t1 is imported, there is a second
    generation t5, which is ruled out and mended as t6."""
    texts = {"r1": "5 seconds long", "r2": "no dropouts", "r3": "with harp"}
    plan = Plan(
        rubric=Rubric(items=[Item(id=name, text=text) for name, text in texts.items()]), draft=Draft(prompt="a loop")
    )
    parts = events.Parts(backend="tones", planner="rules", verifiers=("signal",))
    lines = [
        events.Started(id=folder.name, options=Options(budget=2), brief=Brief(request="A loop"), parts=parts),
        events.Planned(plan=plan),
    ]
    (folder / "takes").mkdir(parents=True)

    def add(name, misses, *, edits=None, roles=("audio",), sound=None, fatal=False, **fields):
        done = Operation(
            kind="refit",
            editor="recording",
            settings={"loop": True},
            targets=("r1",),
            changes=CHANGES,
            joins_s=(2.5, 5),
        )
        if edits:
            fields |= {"parent": edits, "cost": 0, "operation": done.model_copy(update={"changes": ()})}
        files = {role: Path(f"takes/{name}-{role}.wav") for role in roles}
        for role, path in files.items():
            audio.write(clip(sound if sound is not None and role == "audio" else tone(5, 2000)), folder / path)
        verdicts = {item: Verdict.measured(item not in misses, "missed" if item in misses else "met") for item in texts}
        if fatal:
            verdicts["r3"] = verdicts["r3"].model_copy(update={"fatal": True, "evidence": "the take is silent"})
        if "r2" in misses:
            verdicts["r2"] = verdicts["r2"].model_copy(update={"span": Span(start_s=6, end_s=9)})
        lines.append(events.Proposed(takes=[Take(id=name, prompt="a loop", **fields)]))
        lines.append(events.Generated(take=name, files=files, seconds=1, operation=done if edits else None))
        lines.append(events.Judged(take=name, verdicts=verdicts, seconds=1))
        return files, verdicts

    add(
        "t1",
        {"r1", "r2"},
        sound=tone(12, RAW_HZ),
        **({"operation": Operation(kind="import"), "cost": 0} if imported else {}),
    )
    files, verdicts = add("t2", (), edits="t1", roles=("audio", "intro", "stem-drums"), sound=tone(5, MENDED_HZ) / 4)
    add("t3", {"r3"}, edits="t1")
    add("t4", {"r1", "r2"}, edits="t1")
    if not imported:
        add("t5", {"r1", "r3"}, layer=1, fatal=True)
        add("t6", {"r3"}, edits="t5", layer=1)
    best = {role: Path(f"best-{role}.wav") for role in files}
    for role, path in best.items():
        shutil.copyfile(folder / files[role], folder / path)
    stem = events.NamedDelivery(name="stem-drums", files={"audio": best.pop("stem-drums")})
    delivery = events.Delivery(edits=CHANGES, verdicts=verdicts)
    lines.append(events.Finished(status="passed", best="t2", files=best, delivery=delivery, further=[stem]))
    (folder / "journal.jsonl").write_text(
        "".join(f"{line.model_dump_json(exclude_computed_fields=True)}\n" for line in lines)
    )
    return lines


def large(folder):
    return agent(ScriptedBackend(), budget=200).refine("a dreamy tune with flute, warm and spacious", out=folder)


def copies(folder, root, count):
    """Runs called "cue 0", "cue 1", ..., from oldest to newest, that have only the journal of the run in `folder`."""
    first, rest = (folder / "journal.jsonl").read_text().split("\n", 1)
    started = json.loads(first)
    for number in range(count):
        own = {"id": f"cue-{number}", "at": 1e9 + number, "brief": started["brief"] | {"request": f"cue {number}"}}
        (root / own["id"]).mkdir(parents=True)
        (root / own["id"] / "journal.jsonl").write_text(f"{json.dumps(started | own)}\n{rest}")
