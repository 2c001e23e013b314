import os
import time
from types import SimpleNamespace

import pytest
from pydantic import BaseModel

from mira.planning.grounding import musicbrainz, web, wikipedia
from mira.planning.grounding.calls import LookUp, ToolFailed
from mira.planning.grounding.web import Rate, Service
from tests._support.chat.server import Raw
from tests.planning.grounding.services import Services


class Word(BaseModel):
    word: str


HELLO = {"word": "hello"}


def get(services, path="/word", url=None, **settings):
    service = Service("Wikipedia", url or services.url, Rate(calls=1, seconds=0), services.settings(**settings))
    return service.get(path, Word)


@pytest.fixture
def waits(monkeypatch):
    """Each wait for a turn, on a clock that moves only by waiting."""
    waited, start = [], time.time()
    clock = SimpleNamespace(time=lambda: start + sum(waited), sleep=waited.append, monotonic=time.monotonic)
    monkeypatch.setattr(web, "time", clock)
    return waited


def test_musicbrainz_gets_under_one_call_a_second_from_all_clients_together(waits):
    with Services() as services:
        for name in ("Kavinsky", "Dean Brody"):
            musicbrainz.MusicBrainz(services.settings()).find(LookUp(name=name))
    assert len(services.visits) == 4
    assert waits == pytest.approx([1.1] * 3, abs=0.001)


@pytest.mark.parametrize(("contact", "waited"), [(None, 61), ("me@example.org", 0)])
def test_wikipedia_gets_ten_calls_a_minute_unless_there_is_a_contact(waits, contact, waited):
    with Services() as services:
        for number in range(11):
            wikipedia.Wikipedia(services.settings(contact=contact)).find(LookUp(name=f"Nobody {number}"))
    assert sum(waits) == pytest.approx(waited)


def test_the_user_agent_names_mira_and_the_contact_on_one_line(services):
    get(services, contact="zoë@example.org\r\nX-Other: 1")
    (visit,) = services.visits
    assert visit.headers["user-agent"].startswith("mira/")
    assert visit.headers["user-agent"].endswith(" ( zo%C3%AB@example.org X-Other: 1 )")


def test_a_reply_is_kept_until_it_is_old_or_damaged(services, tmp_path):
    services.steps.extend([HELLO, {"word": "newer"}, {"word": "whole"}])
    assert [get(services).word, get(services).word] == ["hello", "hello"]
    (kept,) = (tmp_path / "cache").rglob("*.json")
    os.utime(kept, (0, 0))
    assert get(services).word == "newer"
    kept.write_text('{"wo')
    assert get(services).word == "whole"


@pytest.mark.parametrize(("status", "tries"), [(429, 3), (503, 5)])
def test_a_busy_service_is_tried_a_few_times(services, status, tries):
    services.steps.extend([Raw("", status)] * (2 * tries - 1) + [HELLO])
    with pytest.raises(ToolFailed, match="too busy"):
        get(services)
    assert get(services).word == "hello"


def test_a_service_that_asks_for_a_long_wait_is_left_alone(services):
    services.steps.append(Raw("", 429, {"Retry-After": "600"}))
    service = Service("Wikipedia", services.url, Rate(calls=1, seconds=0), services.settings())
    for path in ("/one", "/other"):
        with pytest.raises(ToolFailed, match="too busy"):
            service.get(path, Word)
    assert len(services.visits) == 1


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Raw("<html>Sign in</html>"), "other than its usual JSON"),
        ({"word": 3}, "other than its usual JSON"),
        (Raw("", 500), "HTTP 500"),
        (Raw(" " * (web.MAX_REPLY_BYTES + 1)), "more than 4,000,000 bytes"),
    ],
    ids=["page", "shape", "status", "size"],
)
def test_a_bad_reply_is_a_failure_and_is_not_kept(services, reply, reason):
    services.steps.extend([reply, HELLO])
    with pytest.raises(ToolFailed, match=reason):
        get(services)
    assert get(services).word == "hello"


def test_a_redirect_is_followed_only_within_the_service(services):
    with Services(HELLO) as other:
        services.steps.extend([Raw("", 302, {"Location": other.url}), Raw("", 302, {"Location": "/moved"}), HELLO])
        with pytest.raises(ToolFailed, match="another host"):
            get(services)
    assert other.visits == []
    assert get(services).word == "hello"
    assert services.visits[-1].path == "/moved"


def test_a_dead_or_mistyped_address_names_its_variable(services, deaf_url):
    for url in (deaf_url, "not an address"):
        with pytest.raises(ToolFailed, match="MIRA_WIKIPEDIA_URL"):
            get(services, url=url)


def test_a_cache_that_cannot_be_written_names_its_variable(services, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ToolFailed, match="MIRA_CACHE"):
        get(services, cache=tmp_path / "file")


def test_a_mirror_on_this_machine_is_reached_without_the_proxy(services, monkeypatch, deaf_url):
    monkeypatch.setenv("http_proxy", deaf_url)
    monkeypatch.setenv("no_proxy", "")
    services.steps.append(HELLO)
    assert get(services).word == "hello"
