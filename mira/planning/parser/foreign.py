"""Telling that a sentence is not English, with no table to read it by."""

from mira.lexicon.languages import has_foreign_negator
from mira.planning.parser.findings import pattern

_FOREIGN_WORDS = (
    r"\b(?:(?P<sure>avec|(?:sin|sem|sans)(?= (?:piano|bater|batter|vo[czi]|guitarr|guitare)))"
    r"|une?|una|uma|eine?|een|und|pour|para|con|com|mit|met|der|das|les|los|del|muy|que|et|en|de|y|di|per)\b(?!-)"
)


def is_foreign(sentence: str) -> bool:
    """Whether a sentence is in a language other than English, whose "without" would go unseen."""
    letters = [sign for sign in sentence if sign.isalpha()]
    if 4 * sum(sign > "\u036f" for sign in letters) > len(letters) or has_foreign_negator(sentence):
        return True
    words = list(pattern(_FOREIGN_WORDS).finditer(sentence))
    english = pattern(r"\b(?:the|and|with|for|of)\b").search(sentence)
    return any(word["sure"] for word in words) or (len({word[0].lower() for word in words}) > 1 and not english)
