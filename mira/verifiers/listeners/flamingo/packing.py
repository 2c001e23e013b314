"""Laying many token sequences in one row, so that a model reads each as if it stood alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import torch

Tokens = Sequence[int]


@dataclass
class Pack:
    """A trie in a row: sequences that open alike share those tokens. A token always comes after its parent."""

    tokens: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    """Each token's place in its own sequence."""
    paths: list[list[int]] = field(default_factory=list)
    """For each sequence, where in the row its tokens lie."""
    _places: dict[tuple[int | None, int], int] = field(default_factory=dict)

    def add(self, sequence: Tokens) -> None:
        path: list[int] = []
        for depth, token in enumerate(sequence):
            place = self._places.setdefault((path[-1] if path else None, token), len(self.tokens))
            if place == len(self.tokens):
                self.tokens.append(token)
                self.depths.append(depth)
            path.append(place)
        self.paths.append(path)

    def mask(self, prefix_length: int, dtype: torch.dtype, device: torch.device) -> torch.Tensor:
        """Lets a token see a cached prefix, its ancestors and itself.

        It is additive, because eager attention would add a boolean mask to its scores as ones and zeros.
        """
        size = len(self.tokens)
        sees = torch.zeros(size, size, dtype=torch.bool)
        for path in map(torch.tensor, self.paths):
            sees[path[:, None], path] = True
        mask = torch.zeros(1, 1, size, prefix_length + size, dtype=dtype, device=device)
        mask[0, 0, :, prefix_length:].masked_fill_(~sees.tril().to(device), torch.finfo(dtype).min)
        return mask


def packs(sequences: Sequence[Tokens], max_tokens: int) -> Iterator[Pack]:
    """The sequences in order, in rows of at most `max_tokens`. A longer sequence has a row to itself."""
    pack = Pack()
    for sequence in sequences:
        if pack.paths and len(pack.tokens) + len(sequence) > max_tokens:
            yield pack
            pack = Pack()
        pack.add(sequence)
    yield pack


def shared_length(sequences: Sequence[Tokens]) -> int:
    """How many opening tokens are the same in all, leaving each its last, where its answer is read."""
    columns = zip(*(sequence[:-1] for sequence in sequences), strict=False)
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))
