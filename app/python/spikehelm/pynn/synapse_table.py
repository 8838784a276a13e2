"""The synapses of a projection one by one, and their division into the engine's projections."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from pyNN.errors import InvalidDimensionsError
from pyNN.random import RandomDistribution

from spikehelm.model import Section
from spikehelm.pynn.populations import members
from spikehelm.pynn.values import Indices, Reals, Value, simplest

if TYPE_CHECKING:
    from spikehelm.pynn.populations import Population


@dataclass
class Table:
    """`pre` and `post` count within the projection's two ends. Values are in PyNN's units."""

    pre: Indices
    post: Indices
    values: dict[str, Value]

    def __len__(self) -> int:
        return len(self.pre)

    def column(self, name: str) -> Reals:
        return np.broadcast_to(self.values[name], (len(self),))


@dataclass
class Part:
    """One projection of the engine. `rows` are those of the table, in the engine's order once sorted."""

    section: Section
    rows: Indices | None = None


class End:
    """One end of a projection: for each of its cells, the population and the index there."""

    def __init__(self, collection: Any) -> None:
        self.members = members(collection)
        self.populations: list[Population] = list(dict.fromkeys(each.whole for each in self.members))
        self.size = sum(each.size for each in self.members)
        self.is_whole = all(np.array_equal(each.indices, each.whole.indices) for each in self.members)

    @property
    def neurons(self) -> Indices:
        return np.concatenate([each.indices for each in self.members])

    @property
    def places(self) -> Indices:
        """Among `populations`."""
        return np.repeat(
            [self.populations.index(each.whole) for each in self.members],
            [each.size for each in self.members],
        )

    @property
    def ids(self) -> Indices:
        return np.concatenate([each.indices + int(each.whole.first_id) for each in self.members])

    def parameter(self, name: str) -> Value | None:
        if any(name not in each.parameters for each in self.populations):
            return None
        values: Value = simplest(
            np.concatenate([each.whole.parameters[name][each.indices] for each in self.members])
        )
        return values

    def with_offsets(self) -> Iterator[tuple["Population", int]]:
        return zip(
            (each.whole for each in self.members),
            np.cumsum([0, *map(len, self.members)]).tolist(),
            strict=False,
        )


def pick(value: Value, rows: Any) -> Value:
    return value if np.ndim(value) == 0 else np.asarray(value)[rows]


def split_rows(keys: list[Any], count: int) -> list[Indices]:
    """The rows that agree in every key, each in ascending order."""
    varied = [key for key in keys if np.ndim(simplest(key)) > 0]
    if not varied:
        return [np.arange(count)] if count > 0 else []
    order = np.lexsort(varied[::-1])
    ends = np.flatnonzero(np.any([np.diff(key[order]) != 0 for key in varied], axis=0)) + 1
    return np.split(order, ends) if count > 0 else []


def is_plainly_random(lazy: Any) -> bool:
    return isinstance(lazy.base_value, RandomDistribution) and not lazy.operations


def constant_of(lazy: Any) -> float | None:
    if not lazy.is_homogeneous:
        return None
    return float(lazy._apply_operations(lazy.base_value, simplify=True))


def evaluate(lazy: Any, pre: Indices, post: Indices) -> Value:
    """A lazy array of all pairs, at these pairs alone."""
    if (constant := constant_of(lazy)) is not None:
        return constant
    values = np.empty(len(pre))
    if is_plainly_random(lazy):
        values[:] = lazy.base_value.next(len(pre))
    elif isinstance(lazy.base_value, np.ndarray) and not lazy.operations:
        values[:] = lazy.base_value[pre, post]
    else:
        for rows in split_rows([post], len(post)):
            values[rows] = lazy[pre[rows], int(post[rows[0]])]
    return values


def spread_list(given: Any, table: Table, name: str) -> Reals:
    """PyNN's lists have a value for each joined pair, in order of the source and then the target."""
    pairs, places = np.unique(table.pre * (table.post.max(initial=0) + 1) + table.post, return_inverse=True)
    if len(given) != len(pairs):
        raise InvalidDimensionsError(f"{name} has {len(given)} values for {len(pairs)} pairs of cells")
    spread: Reals = np.asarray(given, np.float64)[places]
    return spread


def as_matrix(table: Table, values: Reals, shape: tuple[int, int], multiple_synapses: str) -> Reals:
    matrix = np.full(shape, np.nan)
    pairs = (table.pre, table.post)
    if multiple_synapses in ("first", "last"):
        order = slice(None, None, 1 if multiple_synapses == "first" else -1)
        _, firsts = np.unique(np.ravel_multi_index(pairs, shape)[order], return_index=True)
        matrix[table.pre[order][firsts], table.post[order][firsts]] = values[order][firsts]
    elif multiple_synapses == "sum":
        matrix[pairs] = 0
        np.add.at(matrix, pairs, values)
    else:
        (np.fmin if multiple_synapses == "min" else np.fmax).at(matrix, pairs, values)
    return matrix


def join_columns(
    columns: list[tuple[Indices, int, dict[str, Any]]], names: list[str], constants: Mapping[str, float]
) -> Table:
    """Makes a table of what a connector has given for each target."""
    lengths = [len(pre) for pre, _, _ in columns]
    values: dict[str, Value] = {}
    for name in names:
        given: list[Any] = [each.get(name, constants.get(name)) for _, _, each in columns]
        if all(np.ndim(value) == 0 for value in given):
            values[name] = (
                simplest(np.repeat(np.array(given, np.float64), lengths))
                if columns
                else constants.get(name, np.empty(0))
            )
        else:
            parts = [
                np.broadcast_to(np.ravel(value), (length,))
                for value, length in zip(given, lengths, strict=True)
            ]
            values[name] = simplest(np.concatenate(parts).astype(np.float64))
    pre = np.concatenate([np.empty(0, np.int64), *(each for each, _, _ in columns)])
    return Table(pre, np.repeat(np.array([post for _, post, _ in columns], np.int64), lengths), values)
