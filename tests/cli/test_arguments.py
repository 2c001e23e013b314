import json

import pytest


@pytest.mark.parametrize(
    ("words", "stated"),
    [
        (["-16 LUFS", "--json"], ["-16 LUFS"]),
        (["--json", "-14LUFS", "--duration", "20"], ["-14 LUFS", "20 seconds long"]),
        (["--no vocals", "--json"], ["no vocals"]),
        (["- flute\n- 90 BPM", "--json"], ["with flute", "90 BPM"]),
        (["--json", "--", "-16 LUFS"], ["-16 LUFS"]),
    ],
)
def test_a_request_may_open_with_a_dash(mira, words, stated):
    items = json.loads(mira("rubric", *words).out)["items"]
    assert [item["text"] for item in items if item.get("source", "stated") == "stated"] == stated


@pytest.mark.parametrize(("flag", "complaint"), [("--jsn", "No such option"), ("--duration", "requires an argument")])
def test_a_wrong_flag_is_still_named(mira, flag, complaint):
    assert complaint in mira("rubric", "a waltz", flag).err
