"""A tune while it is being read: its voices, and the fields and directives that steer them."""

import re
from dataclasses import replace
from fractions import Fraction

from mira.score.abc import feel, fields
from mira.score.abc.bars import Allowance
from mira.score.abc.errors import Unreadable
from mira.score.abc.staff import Context, Staff
from mira.score.abc.text import unescape
from mira.score.model import Feel, Metronome, Score, Voice

MAX_VOICES = 128
MAX_FIELD_CHARACTERS = 1000
DRUM_CHANNEL, VOLUME_CONTROLLER, PAN_CONTROLLER = 10, 7, 10

_BRACE = re.compile(r"\{\s*+([^\s{}()|]++)[\s|]++([^\s{}()|]++)\s*+\}")

_Marks = tuple[Metronome | None, str, str]
"""The tempo, the part and the section of one bar."""


class TuneDraft:
    """Until `start_body`, a field sets what every voice starts with. After it, a field is for the current voice."""

    def __init__(self) -> None:
        self.in_header = True
        self.jumps = False
        self.symbols: set[str] = set()
        """The letters that U: fields define as decorations."""
        self._allowance = Allowance()
        self._defaults = Context()
        self.staff = Staff(Context(), self._allowance)
        self._staves = [self.staff]
        self._by_id: dict[str, Staff] = {}
        self._declared: list[tuple[Staff, fields.Properties]] = []
        self._has_unit = False
        self._title = self._order = ""
        self._tempi: dict[int, Metronome] = {}
        self._parts: dict[int, str] = {}
        """Like tempi, by the index of the first bar that each holds for. A mark in any voice is for all."""
        self._left_hands: set[str] = set()
        self._channel_programs: dict[int, int] = {}
        self._backing: dict[Voice, None] = {}
        self._feel: Feel | None = None

    @property
    def _context(self) -> Context:
        return self._defaults if self.in_header else self.staff.context

    def settle_unit(self) -> None:
        """Without an L: field, the header's meter decides the unit note length (section 3.1.7)."""
        meter = self._defaults.meter
        if not self._has_unit and meter and meter.quarters < 3:
            self._defaults.unit = (1, 4)

    def start_body(self) -> None:
        self.in_header = False
        for staff in self._staves:
            staff.context = replace(self._defaults)
        for staff, properties in self._declared:
            staff.context.set_properties(properties)
        self.staff = self._staves[0]

    def set_field(self, name: str, value: str) -> None:
        if name in "KLMPQV" and len(value) > MAX_FIELD_CHARACTERS:
            raise Unreadable(f"This {name}: field is longer than the limit of {MAX_FIELD_CHARACTERS:,} characters.")
        match name:
            case "K":
                (self._defaults if self.in_header else self.staff).set_key(fields.parse_key(value))
            case "L":
                self._context.unit, self._has_unit = fields.parse_unit(value).as_integer_ratio(), True
            case "M":
                self._context.meter = fields.parse_meter(value)
            case "Q":
                self._set_tempo(value)
            case "V":
                self._select_voice(value)
            case "P":
                self._set_part(value)
            case "I":
                self._follow(value.replace("=", " ").split())
            case "T":
                self._title = self._title or unescape(value)
            case "U" if value[:1].isalpha():
                self.symbols.add(value[0])
            case "w":
                self.staff.has_lyrics |= any(map(str.isalpha, value))
                self.staff.lyrics.add(value, self.staff.bars.drafts)

    def finish(self) -> Score:
        marks: list[_Marks] = []
        tempo, part = None, ""
        sections = {n: bar.section for staff in self._staves for n, bar in enumerate(staff.bars.drafts) if bar.section}
        for index in range(max(len(staff.bars.drafts) for staff in self._staves)):
            tempo, part = self._tempi.get(index, tempo), self._parts.get(index, part)
            marks.append((tempo, part, sections.get(index, "")))
        voices = [voice for place, staff in enumerate(self._staves, 1) for voice in self._voices(staff, place, marks)]
        if not voices:
            raise Unreadable("This tune has no notes. Write them after the K: field.")
        parts = {bar.part for bar in voices[0].bars}
        order = self._order if parts.issuperset(self._order) else ""
        return Score(tuple(voices), self._title, order, self.jumps, tuple(self._backing), feel=self._feel)

    def _voices(self, staff: Staff, place: int, marks: list[_Marks]) -> list[Voice]:
        """A staff's own voice, then one for each of its overlays."""
        drafts = staff.bars.drafts
        channel = staff.channel or place + (place >= DRUM_CHANNEL)
        is_left_hand = place > 1 and any(self._by_id.get(name) is staff for name in self._left_hands)
        return [
            Voice(
                tuple(draft.finish(layer, *mark) for draft, mark in zip(drafts, marks, strict=False)),
                name=staff.name,
                program=self._channel_programs.get(channel) if staff.program is None else staff.program,
                percussion=channel == DRUM_CHANNEL or (staff.context.clef == "perc" and staff.channel is None),
                clef=staff.context.clef,
                volume=staff.controllers.get(VOLUME_CONTROLLER),
                pan=staff.controllers.get(PAN_CONTROLLER),
                has_lyrics=staff.has_lyrics,
                transposition=-staff.context.transpose,
                lower_staff=is_left_hand and layer == 0,
            )
            for layer in range(staff.bars.layers if drafts else 0)
        ]

    def _set_tempo(self, value: str) -> None:
        if tempo := fields.parse_tempo(value, Fraction(*self._context.unit)):
            self._tempi[len(self.staff.bars.drafts)] = tempo

    def _set_part(self, value: str) -> None:
        if self.in_header:
            self._order = fields.parse_order(value)
        elif re.fullmatch("[A-Z]", value):
            self._parts[len(self.staff.bars.drafts)] = value
        else:
            self.staff.marks.section = unescape(value)

    def _select_voice(self, value: str) -> None:
        if not value:
            raise Unreadable("This V: field names no voice. Write one such as V:1.")
        identifier, *rest = value.split(maxsplit=1)
        self.staff = self._staff(identifier)
        properties = fields.parse_properties("".join(rest))
        self.staff.name = properties.name or self.staff.name
        if self.in_header:
            self._declared.append((self.staff, properties))
        else:
            self.staff.context.set_properties(properties)

    def _staff(self, identifier: str) -> Staff:
        if identifier not in self._by_id:
            if len(self._staves) == MAX_VOICES:
                raise Unreadable(f"The tune has more than the limit of {MAX_VOICES} voices.")
            if not self._by_id and self.staff.bars.drafts:
                self._by_id["1"] = self.staff  # Music before any V: field is voice 1.
                return self._staff(identifier)
            if self._by_id:
                self._staves.append(Staff(replace(self._defaults), self._allowance))
            elif not self.in_header:
                self._defaults = replace(self.staff.context)  # Fields between K: and the first V: are for all voices.
            self._by_id[identifier] = self._staves[-1]
        return self._by_id[identifier]

    def _follow(self, words: list[str]) -> None:
        """Follow a directive that bears on the sound or on who plays. The many others are about layout."""
        match words:
            case ["propagate-accidentals", "not" | "octave" | "pitch" as reach]:
                self._context.propagation = reach
            case ["MIDI", "nobarlines" | "barlines" as barring]:
                self._context.propagation = "not" if barring == "nobarlines" else "pitch"
            case ["octave", octaves]:
                self._context.set_properties(fields.Properties(octave=fields.parse_integer(octaves, -8, 8)))
            case ["score" | "staves", *layout]:
                self._left_hands = {lower for _, lower in _BRACE.findall(" ".join(layout)[:MAX_FIELD_CHARACTERS])}
            case [feel.DIRECTIVE, *settings]:
                self._feel = feel.parse(settings)
            case ["MIDI", "voice", *settings]:
                self._set_instrument(settings)
            case ["MIDI", *command]:
                self._follow_midi(command)

    def _follow_midi(self, command: list[str]) -> None:
        match command:
            case ["program", channel, program, *_] if program.isdecimal():
                self._channel_programs[fields.parse_integer(channel, 1, 16)] = _data_byte(program)
            case ["program", program, *_]:
                self._set_program(self.staff, _data_byte(program))
            case ["channel", channel, *_]:
                self.staff.channel = fields.parse_integer(channel, 1, 16)
            case ["control", controller, level] if controller.isdecimal():
                self.staff.controllers.setdefault(_data_byte(controller), _data_byte(level))
            case ["transpose", semitones]:
                self._context.set_midi_transpose(fields.parse_integer(semitones, -96, 96))
            case ["chordprog" | "bassprog", program, *_]:
                self._backing[Voice((), program=_data_byte(program))] = None
            case ["drumon"]:
                self._backing[Voice((), percussion=True)] = None

    def _set_instrument(self, settings: list[str]) -> None:
        """The standard's own directive, which counts instruments from 1 (section 11.2)."""
        if "instrument" in settings[:-1]:
            staff = self.staff if settings[0] in ("instrument", "bank", "mute") else self._staff(settings[0])
            self._set_program(staff, fields.parse_integer(settings[settings.index("instrument") + 1], 1, 128) - 1)

    def _set_program(self, staff: Staff, program: int) -> None:
        if not staff.bars.drafts or staff.program is None:
            staff.program = program
        elif program != staff.program:
            self._backing[Voice((), program=program)] = None


def _data_byte(text: str) -> int:
    return fields.parse_integer(text, 0, 127)
