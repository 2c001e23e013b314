import io
import zipfile
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import mido
import pytest

from mira.core.checks import Final, Instrument, Meter
from mira.core.controls import Controls
from mira.core.errors import InputError
from mira.score import abc, musicxml_reader
from mira.score.files import read_score
from mira.score.midi import to_midi
from mira.score.musicxml import to_musicxml
from mira.score.repair import repair
from mira.score.timeline import played, played_bars, playing_seconds, sounds
from mira.verifiers.notation import judge_checks

DUET = abc.read(
    'X:1\nT:Søren\'s Air\nM:6/8\nL:1/8\nQ:3/8=80\nK:Em\nV:1 name="Flute"\n%%MIDI program 73\n'
    'B|e2f g3-|g(3f/e/^d/ e z B2|[M:3/4][GB]2 A2 F2|E6|]\nV:2 name="Cello"\n%%MIDI program 42\n'
    "z|E,6|B,,6|[M:3/4]B,,6|E,6|]\n"
)


def read(content, kind):
    Path("file").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_score(Path("file"), kind)


def heard(voice):
    return sorted((sound.onset, sound.pitch.midi, sound.quarters, sound.bar) for sound in sounds(voice))


def midi(*presses, meta=()):
    """One track of (key, start, end), at 480 ticks a quarter."""
    timed = [(start, key, 80) for key, start, _ in presses] + [(end, key, 0) for key, _, end in presses]
    track, now = mido.MidiTrack(meta), 0
    for tick, key, velocity in sorted(timed):
        track.append(mido.Message("note_on", note=key, velocity=velocity, time=tick - now))
        now = tick
    buffer = io.BytesIO()
    mido.MidiFile(tracks=[track]).save(file=buffer)
    return buffer.getvalue()


def xml(*measures, key="<fifths>0</fifths>", attributes=""):
    opening = f"<attributes><divisions>1</divisions><key>{key}</key>{attributes}</attributes>"
    body = "".join(f'<measure number="{n}">{opening * (n == 1)}{text}</measure>' for n, text in enumerate(measures, 1))
    parts = '<part-list><score-part id="P"><part-name>Tune</part-name></score-part></part-list>'
    return f'<score-partwise>{parts}<part id="P">{body}</part></score-partwise>'


def note(step, duration=4, more=""):
    return f"<note><pitch><step>{step}</step><octave>4</octave></pitch><duration>{duration}</duration>{more}</note>"


def compressed(text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("META-INF/container.xml", '<container><rootfile full-path="a/b.xml"/></container>')
        archive.writestr("a/b.xml", text)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("kind", "convert"),
    [
        ("midi", to_midi),
        ("musicxml", to_musicxml),
        ("musicxml", lambda score: compressed(to_musicxml(score))),
        ("musicxml", lambda score: to_musicxml(score).replace("UTF-8", "UTF-16").encode("utf-16")),
        ("musicxml", lambda score: ("\r\n" + to_musicxml(score)).encode()),
    ],
    ids=["midi", "musicxml", "mxl", "utf-16", "blank first line"],
)
def test_a_score_comes_back_as_it_was_written(kind, convert):
    score = read(convert(DUET), kind)
    assert list(map(heard, score.voices)) == list(map(heard, DUET.voices))
    assert [(voice.name, voice.program) for voice in score.voices] == [("Flute", 73), ("Cello", 42)]
    assert [bar.meter for bar in score.melody.bars] == [bar.meter for bar in DUET.melody.bars]
    facts = abc.describe(score)
    assert (facts["title"], facts["key"], facts["bpm"]) == ("Søren's Air", "E minor", 80)


@pytest.mark.parametrize("held", [1, 0.998, 0.95, 0.8, 1.05])
def test_articulation_and_a_players_timing_are_not_note_values(held):
    lengths, slips = [480, 240, 240, 720, 240, 160, 160, 160, 480, 960], [0, 12, -15, 8, 20, -9, 0, 11, -18, 5]
    starts = [sum(lengths[:place]) + slip for place, slip in enumerate(slips)]
    presses = [(60 + n, start, start + round(held * lengths[n])) for n, start in enumerate(starts)]
    (voice,) = read(midi(*presses), "midi").voices
    assert [each.quarters for bar in voice.bars for each in bar.notes] == [Fraction(each, 480) for each in lengths]


def test_a_left_hand_on_the_melodys_track_is_a_voice_of_its_own():
    score = read(midi((48, 0, 1920), (72, 0, 960), (74, 960, 1440), (76, 1440, 1920)), "midi")
    assert [voice["pitches"] for voice in abc.describe(score)["voices"]] == [[72, 74, 76], [48]]


@pytest.mark.parametrize("meta", [[], [mido.MetaMessage("key_signature", key="C")]])
def test_a_minor_tune_in_midi_is_minor(meta):
    presses = [(key, 480 * place, 480 * place + 480) for place, key in enumerate([69, 72, 76, 74, 72, 71, 69, 69])]
    assert str(read(midi(*presses, meta=meta), "midi").melody.bars[0].key) == "A minor"


@pytest.mark.parametrize(
    ("key", "final", "expected"),
    [
        ("<fifths>1</fifths>", "G", "G major"),
        ("<fifths>1</fifths>", "E", "E minor"),
        ("<fifths>-2</fifths><mode>major</mode>", "G", "Bb major"),
        ("<fifths>0</fifths><mode>dorian</mode>", "D", "D dorian"),
    ],
)
def test_keys_in_musicxml(key, final, expected):
    assert str(read(xml(note(final), key=key), "musicxml").melody.bars[0].key) == expected


def test_a_transposing_part_is_read_as_it_sounds():
    clarinet = "<transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose>"
    (bar,) = read(xml(note("D"), key="<fifths>2</fifths>", attributes=clarinet), "musicxml").melody.bars
    assert (str(bar.key), str(bar.notes[0].pitches[0])) == ("C major", "C4")


def test_repeats_endings_and_grace_notes():
    def barline(side, content):
        return f'<barline location="{side}">{content}</barline>'

    def ending(number, content, sign=""):
        start, stop = (f'<ending number="{number}" type="{kind}"/>' for kind in ("start", "stop"))
        return barline("left", start) + content + barline("right", stop + sign)

    grace = "<note><grace/><pitch><step>B</step><octave>4</octave></pitch></note>"
    measures = [grace + note("C"), ending(1, note("D"), '<repeat direction="backward"/>'), ending(2, note("E"))]
    bars = read(xml(*measures), "musicxml").melody.bars
    assert [pitch.name for index in played(bars) for each in bars[index].notes for pitch in each.pitches] == [*"CDCE"]


@pytest.mark.parametrize(
    ("content", "kind", "message"),
    [
        (b"", "midi", "cannot be read as MIDI"),
        (to_midi(DUET)[:60], "midi", "cannot be read as MIDI"),
        (midi(), "midi", "no notes"),
        (midi((60, 0, 2**28 - 1)), "midi", "limit of 1,000 bars"),
        (b"", "musicxml", "is not XML"),
        ("<html/>", "musicxml", "not a MusicXML score"),
        (xml(""), "musicxml", "no notes"),
        (xml(note("H")), "musicxml", "cannot be read as MusicXML"),
        (compressed(" " * 20_000), "musicxml", "limit of 10,000 bytes"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_named(content, kind, message, monkeypatch):
    monkeypatch.setattr(musicxml_reader, "MAX_XML_BYTES", 10_000)
    monkeypatch.setattr("mira.score.midi_reader.MAX_BARS", 1000)
    with pytest.raises(InputError, match=message):
        read(content, kind)


def track(*events, name=""):
    """From (quarter, message) pairs."""
    messages, now = mido.MidiTrack([mido.MetaMessage("track_name", name=name)]), 0
    for quarter, message in sorted(events, key=lambda event: event[0]):
        messages.append(message.copy(time=480 * (quarter - now)))
        now = quarter
    return messages


def line(*keys, channel=0):
    return [
        (place + end, mido.Message("note_on", note=key, velocity=0 if end else 80, channel=channel))
        for place, key in enumerate(keys)
        for end in (0, 1)
    ]


def tracks(*each):
    buffer = io.BytesIO()
    mido.MidiFile(tracks=list(each)).save(file=buffer)
    return buffer.getvalue()


def verdict(score, check):
    return judge_checks(score, [check])[0]


def test_only_the_programs_that_sound_are_instruments():
    changes = [
        (time, mido.Message("program_change", program=each)) for time, each in ((0, 0), (0, 40), (2, 73), (9, 56))
    ]
    score = read(tracks(track(*changes), track(*line(60, 62, 64, 65))), "midi")
    heard = [verdict(score, Instrument(name=name)).passed for name in ("piano", "violin", "flute", "trumpet")]
    assert (heard, len(score.voices)) == ([False, True, True, False], 1)


def test_a_tempo_may_change_inside_a_bar():
    tempi = [(time, mido.MetaMessage("set_tempo", tempo=each)) for time, each in ((0, 500_000), (1, 1_000_000))]
    assert playing_seconds(read(tracks(track(*tempi, *line(60, 62, 64, 65))), "midi")) == pytest.approx(3.5, abs=0.001)


@pytest.mark.parametrize(
    ("kind", "texts"), [("text", ["\\Pa", "per", " ca", "fé"]), ("lyrics", ["Pa", "per ", "ca", "fé\r"])]
)
def test_words_on_their_own_track_go_to_the_tune_that_they_fit(kind, texts):
    words = [(place, mido.MetaMessage(kind, text=text)) for place, text in enumerate(texts)]
    marker = (0, mido.MetaMessage("text", text="@KMIDI KARAOKE FILE"))
    score = read(tracks(track(marker, *words), track(*line(84, 86, channel=1)), track(*line(60, 62, 64, 65))), "midi")
    assert [each.syllables for each in score.melody.bars[0].notes] == [("Pa-",), ("per",), ("ca-",), ("fé",)]
    assert [voice.has_lyrics for voice in score.voices] == [True, False]


@pytest.mark.parametrize(
    ("first", "second", "melody"),
    [
        (track(*line(36, 41)), track(*line(60, 62)), 60),
        (track(*line(72, 74)), track(*line(60, 62), name="Melody"), 60),
        (track(*line(55, 55), *line(59, 59), *line(62, 62)), track(*line(67, 69)), 67),
        (track(*line(60, 62)), track(*line(72, 74)), 60),
    ],
    ids=["bass first", "named", "chords first", "descant"],
)
def test_the_melody_may_be_on_any_track(first, second, melody):
    assert sounds(read(tracks(first, second), "midi").melody)[0].pitch.midi == melody


@pytest.mark.parametrize(
    "change",
    [
        lambda data: b"RIFF\0\0\0\0RMIDdata\0\0\0\0" + data + b"LIST\4\0\0\0INFO",
        lambda data: data[:14] + b"XFIH\0\0\0\2ab" + data[14:],
        lambda data: data.replace(b"\xff\x59\x02\x01\x01", b"\xff\x59\x02\x01\xff"),
        lambda data: data.replace(b"\xff\x59\x02\x01\x01", b"\xff\x59\x02\x40\x00"),
    ],
    ids=["riff", "unknown chunk", "odd mode", "odd key"],
)
def test_what_players_pass_over_in_midi_is_passed_over(change):
    assert change(to_midi(DUET)) != to_midi(DUET)
    score = read(change(to_midi(DUET)), "midi")
    assert (list(map(heard, score.voices)), str(score.melody.bars[0].key)) == (list(map(heard, DUET.voices)), "E minor")


@pytest.mark.parametrize("meta", [[], [(0, mido.MetaMessage("key_signature", key="C"))]], ids=["none", "default"])
@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ((60, 62, 64, 65, 67, 69, 71, 72), "C major"),
        ((64, 68, 71, 69, 73, 66, 63, 64), "E major"),
        ((62, 65, 69, 71, 72, 69, 64, 62), "D dorian"),
        ((60, 64, 67, 65, 64, 60, 62, 71, 72, 67), "C major"),
    ],
)
def test_the_notes_settle_a_key_that_is_not_stated(meta, keys, expected):
    score = read(tracks(track(*meta, *line(*keys))), "midi")
    assert (str(score.melody.bars[0].key), score.key_is_inferred) == (expected, True)


def test_a_cue_is_a_rest():
    cue = note("B", 2).replace("<note>", "<note><cue/>")
    notes = read(xml(cue + cue.replace("<cue/>", "<cue/><chord/>") + note("C", 2)), "musicxml").melody.bars[0].notes
    assert [(len(each.pitches), each.quarters) for each in notes] == [(0, 2), (1, 2)]


@pytest.mark.parametrize(
    ("signs", "route"),
    [
        (["", "Fine", "", "D.C. al Fine"], "CDEFCD"),
        (["", "Segno", "To Coda", "D.S. al Coda", "Coda"], "CDEFDEG"),
        (["", "", "Da Capo"], "CDECDE"),
    ],
)
def test_a_jump_is_played_out(signs, route):
    words = (f"<direction><direction-type><words>{sign}</words></direction-type></direction>" for sign in signs)
    score = read(xml(*(note(step) + sign for step, sign in zip("CDEFG", words, strict=False))), "musicxml")
    assert "".join(bar.notes[0].pitches[0].name for bar in played_bars(score.melody, score.order)) == route
    assert verdict(score, Final(note=route[-1])).passed
    assert verdict(abc.read(repair(score, Controls(final=Final(note="A"))).to_abc()), Final(note="A")).passed


def test_words_marks_and_players_come_back_from_musicxml():
    written = abc.read(
        'X:1\nM:3/4\nL:1/4\nK:F\nV:1\nC|"F"(F G) .A|"C7"Hc2|]\nw:Oh, Ma-ry, my love\nw:And gen-tly, we go\n'
        "V:2\nz|A3|G2|]\nV:3\nz|F,3|C,2|]\n"
    )
    lead, right, left = written.voices
    voices = replace(lead, transposition=2), replace(right, program=0), replace(left, program=0, lower_staff=True)
    score = read(to_musicxml(replace(written, voices=voices)), "musicxml")
    assert [bar.notes for bar in score.melody.bars] == [bar.notes for bar in lead.bars]
    assert [(voice.transposition, voice.lower_staff) for voice in score.voices] == [(2, False), (0, False), (0, True)]
    assert verdict(score, Meter(signature="3/4")).passed


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_abc_in_another_encoding(encoding):
    assert read("X:1\nT:Søren’s Air\nK:G\nG|".encode(encoding), "abc").title == "Søren’s Air"
