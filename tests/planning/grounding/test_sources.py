import json

import pytest

from mira.planning.grounding.calls import LookUp
from mira.planning.grounding.musicbrainz import MusicBrainz
from mira.planning.grounding.wikipedia import Wikipedia
from tests.planning.grounding.services import artist, identifier, page, recording


def musicbrainz(services, name, *steps, **fields):
    services.steps.extend(steps)
    return MusicBrainz(services.settings()).find(LookUp(name=name, **fields))


def wikipedia(services, name, *steps, **fields):
    services.steps.extend(steps)
    return Wikipedia(services.settings()).find(LookUp(name=name, **fields))


def tagged(**votes):
    return {"id": identifier("any"), "tags": [{"name": name, "count": count} for name, count in votes.items()]}


def test_recorded_musicbrainz_replies_give_genres_by_votes(services, shared):
    samples = [shared / "reference" / "samples" / f"musicbrainz-artist-{step}.json" for step in ("search", "lookup")]
    entry = musicbrainz(services, "Dylan", *(json.loads(sample.read_bytes())["reply"] for sample in samples))
    assert entry.text == "MusicBrainz, artist Bob Dylan. Genres: folk rock, folk, rock, blues."


@pytest.mark.parametrize("find", [musicbrainz, wikipedia])
def test_a_loose_match_is_no_match(services, find):
    assert find(services, "Bob Dylan") is None
    assert len(services.visits) == 1
    assert find(services, "bob marley").name == "Bob Marley"


@pytest.mark.parametrize(
    ("typed", "hit"),
    [
        ("beyonce", artist("Beyoncé")),
        ("Beatles", artist("The Beatles")),
        ("Simon and Garfunkel", artist("Simon & Garfunkel")),
        ("ACDC", artist("AC/DC")),
        ("!!!", artist("!!!")),
        ("Jay Chou", artist("周杰倫", aliases=[{"name": "Jay Chou"}])),
    ],
)
def test_a_name_is_matched_as_people_type_it(services, typed, hit):
    assert musicbrainz(services, typed, {"artists": [artist("Someone Else"), hit]}, tagged(pop=1)).name == hit["name"]


def test_junk_tags_are_dropped_and_a_namesake_is_mentioned(services):
    hits = {"artists": [artist("Helios", score=90), artist("Helios", disambiguation="ambient producer")]}
    entry = musicbrainz(services, "Helios", hits, tagged(spam=-2, piano=1, unsure=0, ambient=4))
    assert entry.text.endswith("Helios (ambient producer). Other artists have this name too. Tags: ambient, piano.")


def test_a_name_cannot_add_to_the_query(services):
    musicbrainz(services, 'AC/DC" OR *&limit=1', kind="song", artist="Wham!")
    (visit,) = services.visits
    assert visit.query["query"] == r'recording:"AC\/DC\" OR \*\&limit=1" AND artist:"Wham\!"'
    assert visit.query["limit"] == "10"


@pytest.mark.parametrize("kind", ["song", "album"])
def test_an_untagged_work_takes_its_artists_genres_and_says_so(services, kind):
    entry = musicbrainz(services, "Nightcall", kind=kind)
    assert entry.artist == "Kavinsky"
    assert entry.text.endswith("Of the artist in general: Genres: synthwave, electro house.")


def test_a_title_that_several_artists_have_needs_its_artist(services):
    hits = {"recordings": [recording("Hello", "Adele"), recording("Hello", "Lionel Richie")]}
    assert musicbrainz(services, "Hello", hits, kind="song") is None
    assert musicbrainz(services, "Hello", hits, tagged(soul=1), kind="song", artist="Richie").artist == "Lionel Richie"


def test_wikipedia_takes_the_article_that_is_about_music(services):
    pages = {"pages": [page("Air", "Mixture of gases"), page("Air (French band)", None)]}
    entry = wikipedia(services, "Air", pages, {"type": "standard", "extract": "Air play downtempo."})
    assert (entry.name, entry.text) == ("Air", "Wikipedia, Air (French band). Air play downtempo.")


@pytest.mark.parametrize("summary", [{"type": "disambiguation", "extract": "May mean:"}, {"type": "standard"}])
def test_a_page_that_is_no_article_gives_nothing(services, summary):
    assert wikipedia(services, "Muse", {"pages": [page("Muse", "Rock band")]}, summary) is None


def test_another_artists_song_of_that_title_is_passed_over(services):
    assert wikipedia(services, "Nightcall", kind="song", artist="Dean Brody") is None
    assert "by Kavinsky" in wikipedia(services, "Nightcall", kind="song", artist="Kavinsky").text


def test_a_pages_key_stays_one_part_of_the_path(services):
    wikipedia(services, "AC/DC", {"pages": [page("AC/DC", "Rock band")]})
    assert services.visits[-1].path == "/api/rest_v1/page/summary/AC%2FDC"
