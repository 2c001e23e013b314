from datetime import time, timedelta
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from mira.batch.sheets import read_sheet
from mira.core.errors import InputError

CUES = [{"name": "A", "request": 'a "dark" jig, slow', "lyrics": "la\nlo"}, {"name": "B", "request": "a reel"}]
CLEAN = 'name,request,lyrics\nA,"a ""dark"" jig, slow","la\nlo"\nB,a reel,\n'
SEMICOLONS = 'name;request;lyrics\nA;"a ""dark"" jig, slow";"la\nlo"\nB;a reel\n'


def read(text, name="cues.csv"):
    Path(name).write_bytes(text.encode())
    return read_sheet(Path(name))


def values(table):
    assert [row.problem for row in table.rows] == [None] * len(table.rows)
    return [row.values for row in table.rows]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        "sep=;\n" + SEMICOLONS,
        "Request\nCues for act 1, final;;\n;;\n" + SEMICOLONS + ";;\n\n",
        CLEAN.replace("name,request,lyrics", " Name , REQUEST,Lyrics:\u00a0"),
        CLEAN.replace("B,", "name,request,lyrics\nB,"),
        ',name,,request,lyrics,\n,A,, "a ""dark"" jig, slow","la\nlo",\n,,,,,\n,B,,a reel,,,,',
    ],
)
def test_csv_as_spreadsheets_save_it(text):
    assert values(read(text)) == CUES


def test_under_one_heading_a_whole_line_is_the_request():
    table = read('request\na jig, slow; sad\n"a reel, fast"\n')
    assert values(table) == [{"request": "a jig, slow; sad"}, {"request": "a reel, fast"}]


def test_unknown_columns_are_noted():
    table = read("request,Duration (s),budgit,Scene\na jig,30,2,cave\n")
    assert values(table) == [{"request": "a jig", "duration": "30"}]
    assert "'budgit' (is it budget?), 'Scene'." in table.notes()[0]


def test_a_bad_line_fails_alone_under_its_spreadsheet_number():
    table = read(
        'Title\nname,request\nA,"two\nlines"\nB,a jig, slow\nC,"Ode" to joy\nD,#REF!\nE,a reel\nF,"open\nG,x\n'
    )
    problems = {row.number: row.problem for row in table.rows}
    assert [number for number, problem in problems.items() if not problem] == [3, 7]
    assert "'slow' lies past the last column" in problems[4]
    assert "quotes do not match" in problems[5]
    assert "#REF!" in problems[6]
    assert "lines 9 to 10 are lost" in problems[8]


def test_json_lines():
    lines = ['{"Request": "a\u2028b", "duration": 9.0, "name": null, "tags": [1]}', "", "{oops", '"x"', "[" * 10**5]
    lines += ['{"request": ["a"]}', '{"request": "a", "request": "b"}']
    first, *rest = read("\r\n".join(lines), "cues.jsonl").rows
    assert first.values == {"request": "a\u2028b", "duration": "9.0"}
    assert [row.number for row in rest if row.problem] == [3, 4, 5, 6, 7]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.csv", "", "no column called request"),
        ("a.csv", "prompt\na jig\n", "no column called request"),
        ("a.csv", "request\n\n", "no rows"),
        ("a.csv", "request\n" + "x\n" * 10_001, "10,000 rows"),
        ("a.json", '[{"request": "x"}]', "one JSON list"),
        ("a.xls", "", "as XLSX"),
        ("a.xlsx", "request\nx\n", "not a readable XLSX"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_cue_sheet_is_refused(name, text, said):
    with pytest.raises(InputError, match=said):
        read(text, name)


def workbook(**sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book, *edits):
    """Edits to the XML stand in for what other programs write and openpyxl does not."""
    book.save("plain.xlsx")
    with ZipFile("plain.xlsx") as source, ZipFile("cues.xlsx", "w", ZIP_DEFLATED) as target:
        for name in source.namelist():
            text = source.read(name).decode()
            for old, new in edits:
                text = text.replace(old, new)
            target.writestr(name, text)
    return Path("cues.xlsx")


@pytest.mark.parametrize(
    ("value", "shown_as", "text"),
    [
        (90.0, "0.00", "90"),
        (time(1, 30), "h:mm", "1:30"),
        (time(0, 1, 30), "mm:ss", "01:30"),
        (time(0, 12), "mm:ss", "12:00"),
        (time(0, 0, 7, 500_000), "mm:ss.0", "00:07.5"),
        (timedelta(seconds=90), "[h]:mm:ss", "0:01:30"),
        (time(1, 30), "h:mm:ss", "1:30:00"),
    ],
)
def test_a_time_cell_reads_as_it_is_shown(value, shown_as, text):
    book = workbook(Cues=[["request", "duration"], ["a jig", value]])
    book["Cues"]["B2"].number_format = shown_as
    assert values(read_sheet(saved(book))) == [{"request": "a jig", "duration": text}]


def test_formulas_give_their_saved_results():
    book = workbook(Cues=[["request", "duration"], ["a", "=45*2"], ["b", '=""'], ["c", "=1+1"]])
    results = ("<f>45*2</f>", "<f>45*2</f><v>90</v>"), ('<c r="B3">', '<c r="B3" t="str">')
    computed, blank, unsaved = read_sheet(saved(book, *results)).rows
    assert (computed.values["duration"], blank.values, blank.problem) == ("90", {"request": "b"}, None)
    assert "a formula with no result" in unsaved.problem


def test_the_sheet_with_requests_is_found_or_asked_for():
    book = workbook(
        About=[["Read me"]], Cues=[["Act 1"], [], [None, "Request"], [None, "a jig"]], Old=[["request"], ["x"]]
    )
    with pytest.raises(InputError, match=r"several sheets: Cues, Old\. Choose one with --sheet"):
        read_sheet(saved(book))
    assert values(read_sheet(saved(book), "old")) == [{"request": "x"}]
    book["Old"].sheet_state = "hidden"
    [row] = read_sheet(saved(book, ('ref="A1:B4"', 'ref="A1"'))).rows
    assert (row.number, row.values) == (4, {"request": "a jig"})


def test_a_zip_bomb_is_refused_unopened():
    with ZipFile("bomb.xlsx", "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(50_000_001))
    with pytest.raises(InputError, match="unpacks to over"):
        read_sheet(Path("bomb.xlsx"))
