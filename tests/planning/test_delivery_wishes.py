import pytest

from mira.core.checks import Cut, FileFormat, Stems, merged_and_clashes
from mira.planning.parser import read_request


@pytest.mark.parametrize(
    ("request_", "checks"),
    [
        ("48 kHz 24-bit", [FileFormat(rate_hz=48_000, bits=24)]),
        ("44.1k, 16 bit flac", [FileFormat(rate_hz=44_100, bits=16, container="flac")]),
        ("sample rate: 96000 Hz", [FileFormat(rate_hz=96_000)]),
        (
            "export as 24-bit/48kHz WAV and MP3",
            [FileFormat(rate_hz=48_000, bits=24, container="wav"), FileFormat(container="mp3")],
        ),
        ("as WAV and Opus", [FileFormat(container="wav"), FileFormat(container="opus")]),
        ("16-bit console music, mp3 artifacts, low-pass at 8 kHz, my magnum opus", []),
        ("funk with separate stems", [Stems()]),
        ("no stems, not mp3", []),
        ("a sadness that stems from loss", []),
        ("funk, plus a 15s version", [Cut(seconds=15)]),
        ("with 30 and 15 second cut-downs", [Cut(seconds=30), Cut(seconds=15)]),
        ("edits of :30, :15 and :06", [Cut(seconds=30), Cut(seconds=15), Cut(seconds=6)]),
    ],
)
def test_wishes_about_the_files(request_, checks):
    assert [item.check for item in read_request(request_) if item.check] == checks


@pytest.mark.parametrize(
    "check", [FileFormat(rate_hz=44_100), FileFormat(bits=16, container="aiff"), Stems(), Cut(seconds=7.5)]
)
def test_a_check_reads_back_from_its_own_words(check):
    assert [item.check for item in read_request(str(check))] == [check]


def test_a_version_alone_is_the_piece():
    assert str(read_request("I need a 30 second version")[0].check) == "30 seconds long"


def test_formats_merge_unless_they_differ():
    rate, bits, other = FileFormat(rate_hz=48_000), FileFormat(bits=24), FileFormat(rate_hz=44_100)
    assert merged_and_clashes([rate, bits]) == ([FileFormat(rate_hz=48_000, bits=24)], [])
    assert merged_and_clashes([rate, other]) == ([rate], [(rate, other)])
