"""One clause of another language, put in English order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from mira.lexicon import dictionary, instruments, styles
from mira.lexicon.languages import Kind, Language, Term, fold
from mira.planning.parser.findings import NAME
from mira.planning.parser.foreign import is_foreign

_CONTENT = ("noun", "adjective", "value")
_BAN_WEIGHT = 3
_LITTLE = 4
_LONGEST_LIST = 8
_WORD = re.compile(r"[^\W\d_]+")
_PAUSE = re.compile(r"[\n;!?¿¡。、()\[\]|]|[.,:](?![0-9])|(?<![0-9])[.,:]")

# Patterns over a clause's shape, which has one sign a term. An instrument has its own.
_SIGNS: dict[Kind, str] = {"noun": "n", "adjective": "a", "value": "v", "joiner": "&", "negator": "!", "filler": "."}
_INSTRUMENT = "i"
_DESCRIBED = re.compile(r"[ni](a+(?:&a+)*)(?![ni])")
_THING = r"(?:a{0,4}(?:in?|n)|a{1,4})"
_AHEAD = re.compile(rf"\.*((?:a+\.(?=i))?{_THING}(?:&\.*{_THING})*|v)")
_BEHIND = re.compile(rf"({_THING}(?:&{_THING}){{0,8}})\.*\Z")
_OPENS_WITH_A_BAN = re.compile(r"(?:i&){0,8}i\.*!")


@dataclass(frozen=True, slots=True)
class Clause:
    language: Language
    text: str
    """The whole request, which the terms point into."""
    terms: Sequence[Term]
    """An unknown term has `english` if it needs no translation."""

    @property
    def written(self) -> str:
        return self.text[self.terms[0].start : self.terms[-1].end]

    @property
    def foreignness(self) -> int:
        """How many more of its words speak for the language than for English."""
        foreign = sum(self._is_foreign(term) for term in self.terms)
        english = sum(_is_plain_english(term) for term in self.terms) if self.language.spaced else 0
        return foreign + _BAN_WEIGHT * self._bans_an_instrument() - english

    @property
    def has_foreign_wish(self) -> bool:
        """Little words alone prove nothing: "Les Paul" is not French."""
        return self._bans_an_instrument() or any(
            self._is_foreign(term)
            and (term.kind in _CONTENT or term.end - term.start > _LITTLE or not self.language.spaced)
            for term in self.terms
        )

    @property
    def coverage(self) -> int:
        return sum(term.end - term.start for term in self.terms if term.kind != "unknown")

    def in_english(self) -> tuple[str, list[str]]:
        """The clause, and what is unread of it. That stands in quotes, from which the parser takes no check."""
        terms = list(self._with_unread_joined())
        unread = [self.text[term.start : term.end] for term in terms if _is_unread(term)]
        ordered = None if self._is_doubtful(unread) else self._negated(self._adjectives_first(terms))
        if ordered is None:
            return _quoted(self.written), [self.written]
        if self.language.spaced:
            return self._spelled(ordered), unread
        return ", ".join([self._spelled([t for t in ordered if not _is_unread(t)]), *map(_quoted, unread)]), unread

    @property
    def opens_with_a_ban(self) -> bool:
        """Whether it starts with an instrument that a later word rules out, as "ベースなし" does."""
        ban = _OPENS_WITH_A_BAN.match(_shape(self.terms))
        return ban is not None and self.language.negates(self._folded(self.terms[ban.end() - 1]), "after")

    def _folded(self, term: Term) -> str:
        return fold(self.text[term.start : term.end])

    def _is_foreign(self, term: Term) -> bool:
        if term.kind == "unknown":
            return False
        written = self._folded(term)
        return written != term.english.lower() and any(map(self.language.is_shown_by, _WORD.findall(written)))

    def _bans_an_instrument(self) -> bool:
        """As in "sin drums", where each word alone is English."""
        return any(
            _is_foreign_negator(self.language, self._folded(term)) and _plays(following)
            for term, following in zip(self.terms, self.terms[1:], strict=False)
        )

    def _is_doubtful(self, unread: Sequence[str]) -> bool:
        kept = [term.english for term in self.terms if term.kind == "unknown"]
        if re.search(self.language.doubts, fold(" ".join([*unread, *kept]))):
            return True
        return self.language.spaced and any(map(is_foreign, unread))

    def _with_unread_joined(self) -> Iterator[Term]:
        """Unread words that only fillers part are one stretch."""
        waiting: list[Term] = []
        for term in self.terms:
            if waiting and _is_unread(term):
                waiting = [replace(waiting[0], end=term.end)]
            elif _is_unread(term) or (waiting and term.kind == "filler"):
                waiting.append(term)
            else:
                yield from (*waiting, term)
                waiting = []
        yield from waiting

    def _adjectives_first(self, terms: list[Term]) -> list[Term]:
        if not self.language.adjectives_follow:
            return terms
        for match in _DESCRIBED.finditer(_shape(terms)):
            terms[match.start() : match.end()] = [*terms[match.start(1) : match.end()], terms[match.start()]]
        return terms

    def _negated(self, terms: list[Term]) -> list[Term] | None:
        """Each negator in front of what it rules out, or None if one has nothing known to rule out."""
        shape, pause = _shape(terms), Term(0, 0, "word", ",")
        placed: list[Term] = []
        done = 0
        for negator in re.finditer("!", shape):
            place = negator.start()
            written = self._folded(terms[place])
            ahead = self.language.negates(written, "before") and _AHEAD.match(shape, place + 1)
            behind = self.language.negates(written, "after") and _BEHIND.search(shape, done, place)
            if not (found := ahead or behind) or place < done:
                return None
            start, end = found.span(1)
            operand = [replace(t, english="or") if t.kind == "joiner" else t for t in terms[start:end]]
            word = replace(terms[place], english="without" if re.search("[ni]", found[1]) else "not")
            if ahead and self.language.spaced:
                placed += [*terms[done:place], word, *terms[start:end]]
            else:
                placed += terms[done : min(start, place)]
                # "For the first 10 seconds" and "at the end" belong with the ban that follows.
                placed += [word, *operand, pause] if _ends_in_word(placed) else [pause, word, *operand, pause]
            done = max(end, place + 1)
        return [*placed, *terms[done:]]

    def _spelled(self, terms: Sequence[Term]) -> str:
        text = ""
        for before, term in zip([None, *terms], terms, strict=False):
            words = _quoted(self.text[term.start : term.end]) if _is_unread(term) else term.english
            if term.kind == "value" and not self.language.spaced:
                words = f", {words},"
            # What needs no translation keeps its spacing, as "F#m" and "3/4" must.
            touching = before and before.end == term.start and before.kind == term.kind == "unknown"
            text += words if touching else f" {words}"
        return re.sub(r"(?: ?,)+", ",", " ".join(text.split())).strip(", ")


def clauses(language: Language, text: str, masked: str) -> list[Clause]:
    """`masked` is `text` with its names covered. There are none if it shows no sign of the language."""
    folded = fold(masked)
    if not any(language.is_shown_by(word) or _is_foreign_negator(language, word) for word in _WORD.findall(folded)):
        return []
    terms = [_kept(term, text, folded, language) for term in language.terms(folded)]
    runs = groupby(terms, key=lambda term: term.kind == "unknown" and bool(_PAUSE.match(folded, term.start)))
    return [Clause(language, text, list(run)) for is_pause, run in runs if not is_pause]


def with_negated_lists(found: Sequence[Clause]) -> list[Clause]:
    """Settle the instruments that are listed before a ban, since a comma may or may not end its reach.

    "Drums, bass none" bans the rhythm section, and "piano, drums none" asks for piano. Other lists are in doubt.
    """
    settled: list[Clause] = []
    for clause in found:
        if not clause.opens_with_a_ban:
            settled.append(clause)
            continue
        listed = [clause]
        while settled and len(listed) <= _LONGEST_LIST and _is_listed_before(settled[-1], listed[0]):
            listed.insert(0, settled.pop())
        if all(_is_rhythm_section(each.terms[0]) for each in listed):
            joined = [term for each in listed[:-1] for term in (*each.terms, Term(0, 0, "joiner", "or"))]
            settled.append(replace(clause, terms=[*joined, *clause.terms]))
        else:
            bans_a_lead = _leads(clause.terms[0])
            settled += [_maybe(each) if bans_a_lead or not _leads(each.terms[0]) else each for each in listed[:-1]]
            settled.append(clause)
    return settled


def _is_listed_before(clause: Clause, following: Clause) -> bool:
    pause = clause.text[clause.terms[-1].end : following.terms[0].start]
    return _shape(clause.terms) == _INSTRUMENT and fold(pause).strip(" ") in (",", "、")


def _is_rhythm_section(term: Term) -> bool:
    return instruments.find(term.english)[0].entry.role in ("percussion", "bass")


def _leads(term: Term) -> bool:
    return not _is_rhythm_section(term) and not instruments.covers("vocals", term.english)


def _maybe(clause: Clause) -> Clause:
    """The parser leaves it a wish."""
    return replace(clause, terms=[Term(clause.terms[0].start, clause.terms[0].start, "word", "maybe"), *clause.terms])


def _is_foreign_negator(language: Language, word: str) -> bool:
    return language.negates(word, "before") and word not in ("no", *language.borrowed)


def _kept(term: Term, text: str, folded: str, language: Language) -> Term:
    """An unknown term that is English, a sign, a number or a name stands as it is."""
    written, word = text[term.start : term.end], folded[term.start : term.end]
    if term.kind != "unknown":
        return term
    if word == NAME or not word.isalpha():
        return replace(term, english=word if word.isprintable() else written)
    is_symbol = len(word) < 3 or written.isupper()
    is_english = written.isascii() and (not language.spaced or is_symbol or dictionary.frequency(word))
    return replace(term, english=written) if is_english or dictionary.is_musical(word) else term


def _is_unread(term: Term) -> bool:
    return term.kind == "unknown" and not term.english


def _is_plain_english(term: Term) -> bool:
    word = term.english.lower()
    return term.kind == "unknown" and len(word) > 1 and word.isalpha() and not dictionary.is_musical(word)


def _ends_in_word(terms: Sequence[Term]) -> bool:
    return next((term.kind == "word" for term in reversed(terms) if term.kind != "filler"), False)


def _plays(term: Term) -> bool:
    return bool(instruments.find(term.english))


def _shape(terms: Sequence[Term]) -> str:
    def sign(term: Term) -> str:
        if _plays(term):
            return _INSTRUMENT
        return "n" if term.kind == "unknown" and styles.find(term.english) else _SIGNS.get(term.kind, "?")

    return "".join(map(sign, terms))


def _quoted(words: str) -> str:
    return '"{}"'.format(words.replace('"', ""))
