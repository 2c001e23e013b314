"""What the mira in use offers, found from outside. Each function of `PARTS` gives one table of facts."""

import csv
import inspect
import os
import shutil
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from pydantic_settings import BaseSettings
from typer.core import TyperGroup

import mira
from tests._support.chat.server import ChatServer
from tests.released import facts
from tests.released.plugins import Commas, Stereo, Ticker
from tests.released.user import command, served, stored

MODULES = ("mira", "mira.testing", "mira.serial", "mira.training")
EVERY_CHECK = Path(__file__).with_name("format-1") / "rubric.json"
PLUGGED = ("--backend", "ticker", "--planner", "commas", "--listener", "stereo")
WISHES = "stereo, warm, haunting"
TUNE = "X:1\nT:Scale\nM:4/4\nL:1/4\nQ:1/4=120\nK:G\nGABc|d2B2|cBAG|A4|]\n"
ROUTES = (
    "POST /v1/runs",
    "GET /v1/runs",
    "GET /v1/runs/{id}",
    "GET /v1/runs/{id}/events",
    "GET /v1/runs/{id}/files/{path}",
    "POST /v1/runs/{id}/resume",
    "POST /v1/runs/{id}/cancel",
    "POST /v1/rubrics",
    "GET /v1/config",
    "GET /healthz",
)


def names():
    """Every public name, with its signature, members and the errors that it is one of."""
    found = {}
    for module in map(import_module, MODULES):
        for name in module.__all__:
            key, thing = f"{module.__name__}.{name}", getattr(module, name)
            found[key] = []
            if inspect.isclass(thing):
                found |= facts.of_class(key, thing)
            if inspect.isclass(thing) and issubclass(thing, Exception):
                roots = (Exception, ValueError, mira.MiraError, mira.InputError)
                found[key] = [root.__name__ for root in roots if issubclass(thing, root)]
            elif thing is not mira.Result and not getattr(thing, "_is_protocol", False):
                found |= facts.of_signature(key, thing)
    return found | facts.of_signature("mira.training.Reward.__call__", import_module("mira.training").Reward.__call__)


def objects():
    """What mira hands to a caller and to the parts."""
    backend, planner, events = Ticker(), Commas(), []
    agent = mira.Agent(backend, planner=planner, verifiers=[Stereo()], budget=2)
    agent.refine(WISHES, out="run", on_event=events.append)
    result = agent.resume("run", more=1, note="warm", on_event=events.append)
    with patch.dict(os.environ, TICKER_FAULT="fail"):
        try:
            agent.refine(WISHES, out="failed", on_event=events.append)
        except mira.RunFailed as failure:
            failed = failure.result
    with (
        ChatServer(otherwise=lambda asked: "OK") as chat,
        patch.dict(os.environ, MIRA_PLANNER_URL=chat.url, MIRA_PLANNER_MODEL="scripted"),
    ):
        answers = []
        mira.Agent("ticker", verifiers=[Stereo()], budget=1, tools=False).refine("warm", on_event=answers.append)
        events += [event for event in answers if event.event == "answered"]
    hosted = mira.Agent().resume(shutil.copytree(EVERY_CHECK.with_name("run"), "hosted"))
    Path("book.abc").write_text(f"{TUNE}\n{TUNE.replace('X:1', 'X:2')}")
    found = {
        "Result": [result, failed, hosted],
        "Job": backend.jobs,
        "Brief": planner.briefs,
        "Revision": planner.revisions,
        "BackendInfo": backend.info,
        "report": mira.Agent().verify("book.abc", "4 bars, ending on G", repair=True),
        "composition": import_module("mira.serial").compose("a 2-bar piece, 200 BPM", budget=1, out="serial"),
    }
    for event in events:
        found.setdefault(f"event {event.event}", []).append(event)
    checks = [item.check for item in mira.Rubric(**stored(EVERY_CHECK)).items if item.check]
    return facts.of_values(found | {f"check {check.kind}": check for check in checks})


def commands():
    """Every command's arguments and flags, from the tree that the command line hands to its parser."""
    with patch.object(TyperGroup, "main", autospec=True) as parse:
        command()
    return _of_command("mira", parse.call_args.args[0])


def _of_command(name, parser):
    arguments = [each for each in parser.params if each.param_type_name == "argument"]
    declared = inspect.signature(parser.callback).parameters if parser.callback else {}
    found = {f"{name} requires": []}
    for each in parser.params:
        for spelling in [f"argument {arguments.index(each) + 1}"] if each in arguments else each.opts:
            key = f"{name} {spelling}"
            found[key] = facts.choices_in(declared[each.name].annotation) if each.name in declared else []
            found[f"{key} takes a value"] = not getattr(each, "is_flag", False)
            if each.multiple or each.nargs == -1:
                found[f"{key} repeats"] = True
            if each.required:
                found[f"{name} requires"].append(spelling)
            else:
                found[f"{key} default"] = facts.spelled(each.default)
        found |= {f"{name} {spelling}": [] for spelling in each.secondary_opts}
    for word, inner in getattr(parser, "commands", {}).items():
        found |= _of_command(f"{name} {word}", inner)
    return found


def settings():
    """Every key of `mira.toml`, with its default and any variables besides `MIRA_KEY`."""
    mira.Agent()
    found = {}
    for cls in BaseSettings.__subclasses__():
        if cls.__module__.startswith("mira."):
            for name, field in cls.model_fields.items():
                found[name] = [alias.upper() for alias in getattr(field.validation_alias, "choices", [])]
                found[f"{name} default"] = facts.spelled(field.default)
    return found


def documents():
    """The fields that `--json` prints, and the summary's columns."""
    Path("tune.abc").write_text(TUNE)
    Path("book.abc").write_text(f"{TUNE}\n{TUNE.replace('X:1', 'X:2')}")
    Path("cues.csv").write_text("name,request,duration,backend,budget,seed,lyrics\nInn,100 BPM,8,ticker,1,3,\nBad,,x\n")
    deaf = {f"MIRA_{name.upper()}": os.environ["MIRA_ACE_STEP_URL"] for name in settings() if name.endswith("_url")}
    lines = {
        "run": ("run", WISHES, *PLUGGED, "--budget", 2, "--out", "run"),
        "resume": ("resume", "run", "--more", 1, "--note", "warm"),
        "rubric": ("rubric", "a jig in D major for flute, 110 BPM"),
        "verify": ("verify", "tune.abc", "--request", "4 bars, ending on G", "--repair"),
        "verify a book": ("verify", "book.abc", "--request", "4 bars, ending on G", "--repair"),
        "verify audio": ("verify", "run/best.wav", "--request", "120 BPM"),
        "inspect": ("inspect", "tune.abc"),
        "inspect a book": ("inspect", "book.abc"),
        "inspect audio": ("inspect", "run/best.wav"),
        "batch": ("batch", "cues.csv", "--out", "music"),
        "taste features": ("taste", "features"),
    }
    printed = {name: command(*line, "--json").json for name, line in lines.items()}
    printed["doctor"] = command("doctor", "--json", **deaf).json
    found = facts.of_values(printed)
    for role, parts in printed["doctor"].items():
        found[f"names of {role}"] = [part["name"] for part in parts]
    found["names of features"] = [feature["name"] for feature in printed["taste features"]]
    with Path("music/summary.csv").open(encoding="utf-8-sig", newline="") as summary:
        return found | {f"summary.csv column {name}": place for place, name in enumerate(next(csv.reader(summary)))}


def routes():
    """What the documented routes take, by their schema, and what they answer, by asking them."""
    parts = {"MIRA_PLANNER": "commas", "MIRA_LISTENER": "stereo", "MIRA_TOKEN": "open-sesame"}
    with served("serve", "--backend", "ticker", "--workers", 1, **parts) as client:
        replies = {"GET /healthz": client.get("/healthz"), "no token": client.get("/v1/runs")}
        client.headers["Authorization"] = "Bearer open-sesame"
        schema = client.get("/openapi.json").json()
        order = {"json": {"request": WISHES, "budget": 2}, "headers": {"Idempotency-Key": "inn"}}
        replies["POST /v1/runs"] = client.post("/v1/runs", **order)
        run = f"/v1/runs/{replies['POST /v1/runs'].json()['id']}"
        events = client.get(f"{run}/events")
        replies |= {
            "the same key again": client.post("/v1/runs", **order),
            "the same key for another run": client.post("/v1/runs", **order | {"json": {"request": "warm"}}),
            "too large a budget": client.post("/v1/runs", json={"request": "warm", "budget": 51}),
            "no such run": client.get("/v1/runs/none"),
            "GET /v1/runs": client.get("/v1/runs", params={"limit": 1, "offset": 0, "q": "stereo"}),
            "GET /v1/runs/{id}": client.get(run),
            "GET /v1/runs/{id}/events": events,
            "GET /v1/runs/{id}/files/{path}": client.get(f"{run}/files/best.wav", headers={"Range": "bytes=0-3"}),
            "POST /v1/rubrics": client.post("/v1/rubrics", json={"request": WISHES}),
            "GET /v1/config": client.get("/v1/config"),
            "GET /docs": client.get("/docs"),
            "POST /v1/runs/{id}/resume": client.post(f"{run}/resume", json={"more": 1, "note": "warm", "from": "t1"}),
            "POST /v1/runs/{id}/cancel": client.post(f"{run}/cancel"),
        }
    bodies = {name: reply.json() for name, reply in replies.items() if "json" in reply.headers["content-type"]}
    bodies["POST /v1/runs"]["score"] = None  # Whether a take is judged by then is a race.
    found = facts.of_values({f"{name} answers ": body for name, body in bodies.items()})
    for name, reply in replies.items():
        found[f"{name} status"] = f"{reply.status_code} {reply.headers['content-type'].split(';')[0]}"
    found["a new run's Location"] = replies["POST /v1/runs"].headers["location"].replace(run, "/v1/runs/{id}")
    found["runs after a repeated key"] = bodies["GET /v1/runs"]["total"]
    found["fields of an event"] = sorted({line.split(":")[0] for line in events.text.splitlines()} - {""})
    for route in ROUTES:
        found |= _of_route(route, schema)
    return found


def _of_route(route, schema):
    method, path = route.split()
    operation = schema["paths"][path][method.lower()]
    fields = {each["name"].lower(): each["schema"] for each in operation.get("parameters", [])}
    required = [each["name"] for each in operation.get("parameters", []) if each["required"]]
    if body := operation.get("requestBody"):
        body = _resolved(body["content"]["application/json"]["schema"], schema)
        fields |= body["properties"]
        required += body.get("required", [])
    found = {f"{route} requires": required}
    for name, field in fields.items():
        found[f"{route} takes {name}"] = _resolved(field, schema).get("enum", [])
        if name not in required:
            found[f"{route} takes {name} default"] = facts.spelled(field.get("default"))
    return found


def _resolved(field, schema):
    field = field.get("anyOf", [field])[0]
    return schema["components"]["schemas"][field["$ref"].rpartition("/")[2]] if "$ref" in field else field


PARTS = (names, objects, commands, settings, documents, routes)
