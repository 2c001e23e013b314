import pytest

from mira._support.lyrics import read_words
from mira.core.errors import InputError

WORDS = "Paper boat\nCafé home\nSilver\nCafé home"


@pytest.mark.parametrize(
    "content",
    [
        WORDS.replace("\n", " \r\n").encode("utf-8-sig"),
        WORDS.replace("é", "e\u0301").encode("utf-16"),
        rb"{\rtf1\ansi{\fonttbl\f0 Helvetica;}\f0 Paper {\b boat}\par Caf\'e9 home\par Silver\line Caf\u233? home}",
        "[ti:Boat]\n[00:01.00]Paper <00:02.10>boat\n[00:05.5][01:00]Café home\n[00:10:25] Silver".encode(),
    ],
    ids=["notepad", "utf-16", "rtf", "lrc"],
)
def test_only_the_words_are_read_whatever_the_name(tmp_path, content):
    (path := tmp_path / "words.txt").write_bytes(content)
    assert read_words(path) == WORDS


@pytest.mark.parametrize(("name", "message"), [("a.txt", "not UTF-8 text, from line 2"), ("a.docx", "is a document")])
def test_what_cannot_be_read_is_named(tmp_path, name, message):
    (tmp_path / name).write_bytes(WORDS.encode("cp1252"))
    with pytest.raises(InputError, match=message):
        read_words(tmp_path / name)
