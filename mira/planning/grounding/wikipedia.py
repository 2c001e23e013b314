"""The opening of an artist's or a work's article, from Wikipedia."""

import re
from urllib.parse import quote

from pydantic import BaseModel

from mira.core.settings import Settings
from mira.planning.grounding.calls import Entry, LookUp
from mira.planning.grounding.names import folded, is_same
from mira.planning.grounding.web import Rate, Service

RATE = Rate(calls=200, seconds=61)
RATE_WITHOUT_CONTACT = Rate(calls=10, seconds=61)
MAX_PAGES = 2

_QUALIFIER = re.compile(r" \([^()]*\)$")
_SUBJECTS = {
    "artist": r"musician|band|singer|songwriter|composer|rapper|dj|(?:record|music) producer|duo|trio|quartet"
    r"|orchestra|ensemble|vocalist|(?:pian|guitar|violin|cell|bass|saxophon|organ)ist|drummer|trumpeter"
    r"|(?:music\w*|pop|rock|hop|vocal|girl|boy|recording) (?:group|project|artist|act|collective)",
    "song": r"song|single|composition|instrumental|track|piece|suite|symphony|sonata|concerto|standard|theme",
    "album": r"album|ep|soundtrack|mixtape",
}


class _Page(BaseModel):
    key: str
    title: str
    matched_title: str | None = None
    description: str | None = None
    excerpt: str | None = None

    @property
    def name(self) -> str:
        return _QUALIFIER.sub("", self.title)

    def is_about(self, wanted: LookUp) -> bool:
        """Air is a gas first, and a band only under "Air (band)"."""
        named = is_same(wanted.name, self.name) or is_same(wanted.name, self.matched_title or "")
        subject = f"{self.title.removeprefix(self.name)} {self.description or self.excerpt or ''}"
        return named and bool(re.search(rf"\b(?:{_SUBJECTS[wanted.kind]})\b", subject, re.IGNORECASE))


class _Search(BaseModel):
    pages: list[_Page]


class _Summary(BaseModel):
    type: str
    extract: str | None = None


class Wikipedia:
    def __init__(self, settings: Settings) -> None:
        rate = RATE if settings.contact else RATE_WITHOUT_CONTACT
        self._service = Service("Wikipedia", settings.wikipedia_url, rate, settings)

    def find(self, wanted: LookUp) -> Entry | None:
        """None unless an article has the very name, and is about music."""
        artist = "" if wanted.kind == "artist" else wanted.artist
        # Quotes, colons, and leading dashes and exclamation marks are operators of the search.
        words = re.sub(r'["*?~:\\]|(?<!\w)[-!]+', " ", f"{wanted.name} {artist}").split()
        search = (
            self._service.get("/w/rest.php/v1/search/page", _Search, q=" ".join(words), limit=10) if words else None
        )
        pages = [page for page in search.pages if page.is_about(wanted) and page.key.strip(".")] if search else []
        for page in pages[:MAX_PAGES]:
            summary = self._service.get(f"/api/rest_v1/page/summary/{quote(page.key, safe='')}", _Summary)
            # A disambiguation page comes with status 200, like an article.
            if summary is None or summary.type != "standard" or not summary.extract:
                continue
            if folded(artist) in folded(f"{page.title} {page.description or ''} {summary.extract}"):
                return Entry(name=page.name, text=f"Wikipedia, {page.title}. {summary.extract}")
        return None
