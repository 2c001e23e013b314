from xml.etree.ElementTree import fromstring

from mira.score import abc, musicxml_stretches
from mira.score.musicxml import to_musicxml


def test_each_stretch_has_its_own_bars_and_the_key_in_force(monkeypatch):
    text = to_musicxml(abc.read("X:1\nT:Long\nM:3/4\nL:1/4\nK:G\n" + "G3|" * 4 + "[K:Bb]" + "B3|" * 20))
    assert list(musicxml_stretches.stretches(text)) == [text]
    monkeypatch.setattr(musicxml_stretches, "_STRETCH_CHARACTERS", len(text) // 4)
    roots = [fromstring(each) for each in musicxml_stretches.stretches(text)]
    assert [bar.get("number") for root in roots for bar in root.iter("measure")] == [str(n) for n in range(1, 25)]
    assert [root.findtext(".//fifths") for root in roots] == ["1", "-2", "-2"]
    assert [root.findtext(".//beats") for root in roots] == ["3"] * 3
    assert [root.findtext(".//work-title") for root in roots] == ["Long", None, None]
