"""An artist's or a work's genres, from MusicBrainz."""

import re
from uuid import UUID

from pydantic import AliasChoices, BaseModel, Field

from mira.core.settings import Settings
from mira.planning.grounding.calls import Entry, LookUp
from mira.planning.grounding.names import is_same
from mira.planning.grounding.web import Rate, Service

RATE = Rate(calls=1, seconds=1.1)
"""The limit is one a second. Past it, every request from the address is refused."""
MAX_TAGS = 8

_ENTITIES = {"artist": "artist", "song": "recording", "album": "release-group"}
_LUCENE_SIGNS = re.compile(r'[+\-&|!(){}\[\]^"~*?:\\/]')


class _Named(BaseModel):
    name: str = ""


class _Artist(_Named):
    id: UUID


class _Credit(BaseModel):
    artist: _Artist


class _Hit(BaseModel):
    id: UUID
    score: int = 0
    name: str = Field(validation_alias=AliasChoices("name", "title"))
    sort_name: str | None = Field(default=None, alias="sort-name")
    disambiguation: str | None = None
    aliases: list[_Named] | None = None
    credits: list[_Credit] = Field(default=[], alias="artist-credit")

    def is_called(self, name: str) -> bool:
        """A surname alone counts only for the best hit, as in "Debussy"."""
        surname = [self.sort_name.partition(",")[0]] if self.sort_name and self.score == 100 else []
        spellings = [self.name, *(alias.name for alias in self.aliases or ()), *surname]
        return any(is_same(name, spelling) for spelling in spellings)

    def is_by(self, artist: str) -> bool:
        names = [credit.artist.name for credit in self.credits]
        surnames = [name.rpartition(" ")[2] for name in names]
        return any(is_same(artist, name) for name in [*names, " & ".join(names), *surnames])


class _Search(BaseModel):
    hits: list[_Hit] = Field(validation_alias=AliasChoices("artists", "recordings", "release-groups"))


class _Tag(_Named):
    count: int = 0


class _Details(BaseModel):
    id: UUID
    genres: list[_Tag] | None = None
    tags: list[_Tag] | None = None


class MusicBrainz:
    def __init__(self, settings: Settings) -> None:
        self._service = Service("MusicBrainz", settings.musicbrainz_url, RATE, settings)

    def find(self, wanted: LookUp) -> Entry | None:
        """None unless a hit bears the very name: search is so loose that it offers one Bob for another."""
        entity = _ENTITIES[wanted.kind]
        search = self._service.get(f"/ws/2/{entity}", _Search, query=_query(wanted), limit=10, fmt="json")
        hits = _matching(search.hits if search else [], wanted)
        if not hits:
            return None
        hit = hits[0]
        artist = hit.credits[0].artist if hit.credits else None
        tags = self._tags(entity, hit.id)
        # Most recordings have no tags of their own.
        if not tags and artist and (tags := self._tags("artist", artist.id)):
            tags = f"Of the artist in general: {tags}"
        if not tags:
            return None
        title = hit.name + (f" by {artist.name}" if artist else "")
        note = f" ({hit.disambiguation})" if hit.disambiguation else ""
        doubt = " Other artists have this name too." if wanted.kind == "artist" and len(hits) > 1 else ""
        text = f"MusicBrainz, {wanted.kind} {title}{note}.{doubt} {tags}"
        return Entry(name=hit.name, artist=artist.name if artist else "", text=text)

    def _tags(self, entity: str, identifier: UUID) -> str:
        """Search hits have no genres, so this is a second request."""
        details = self._service.get(f"/ws/2/{entity}/{identifier}", _Details, inc="tags genres", fmt="json")
        if details is None:
            return ""
        genres = _most_voted(details.genres or [])
        tags = _most_voted([tag for tag in details.tags or [] if tag.name not in genres])
        lists = {"Genres": genres, "Tags": tags}
        return " ".join(f"{label}: {', '.join(names)}." for label, names in lists.items() if names)


def _query(wanted: LookUp) -> str:
    name = _phrase(wanted.name)
    if wanted.kind == "artist":
        return f"artist:{name} OR alias:{name}"
    title = f"{'recording' if wanted.kind == 'song' else 'releasegroup'}:{name}"
    return f"{title} AND artist:{_phrase(wanted.artist)}" if wanted.artist else title


def _phrase(text: str) -> str:
    return '"' + _LUCENE_SIGNS.sub(r"\\\g<0>", text) + '"'


def _matching(hits: list[_Hit], wanted: LookUp) -> list[_Hit]:
    named = sorted((hit for hit in hits if hit.is_called(wanted.name)), key=lambda hit: -hit.score)
    if wanted.kind == "artist":
        return named
    if wanted.artist:
        return [hit for hit in named if hit.is_by(wanted.artist)]
    # Scores do not tell a famous song from its namesakes and covers.
    return named if len({credit.artist.id for hit in named for credit in hit.credits[:1]}) == 1 else []


def _most_voted(tags: list[_Tag]) -> list[str]:
    """Anyone can add a tag, and junk is voted down to zero or below."""
    return [tag.name for tag in sorted(tags, key=lambda tag: -tag.count) if tag.count > 0][:MAX_TAGS]
