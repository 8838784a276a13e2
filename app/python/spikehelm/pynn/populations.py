"""Populations, their views and assemblies. Parameters stay in PyNN's units until the network is built."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyNN import common, errors, space
from pyNN.parameters import LazyArray, ParameterSpace, Sequence

from spikehelm.pynn import cells, simulator
from spikehelm.pynn.recording import Recorder
from spikehelm.pynn.sources import make_source
from spikehelm.pynn.unsupported import Unsupported
from spikehelm.pynn.values import Indices, Reals, engine_name, simplest

SMALLEST_TILE, LARGEST_TILE, TILES_WANTED = 64, 4096, 8


class ID(int, common.IDMixin):
    """Each population has a subclass that names it as `parent`, which is quicker than telling each cell."""

    local = True

    def __reduce__(self) -> tuple[Any, ...]:
        return int, (int(self),)


def own_copy(values: Any, size: int) -> NDArray[Any]:
    """One value for each cell. A script may go on to change the arrays that it has given."""
    if isinstance(values, Sequence):
        return np.full(size, Sequence(np.array(values.value, np.float64)), dtype=object)
    if isinstance(values, np.ndarray) and values.dtype == object and isinstance(values.flat[0], Sequence):
        copies = np.empty(size, dtype=object)
        for index, each in enumerate(values.flat):
            copies[index] = Sequence(np.array(each.value, np.float64))
        return copies
    return np.array(np.broadcast_to(np.asarray(values, np.float64), (size,)))


class Assembly(common.Assembly):
    def __init__(self, *populations: Any, **keywords: Any) -> None:
        self._simulator = getattr(populations[0], "_simulator", None) if populations else simulator.state
        super().__init__(*populations, **keywords)

    @property
    def receptor_types(self) -> list[str]:
        """In the cells' own order, because a projection's default is the first."""
        shared = super().receptor_types
        return [name for name in self.populations[0].receptor_types if name in shared]

    @property
    def position_generator(self) -> Any:
        points = self.positions.T
        return points.__getitem__

    def sample(self, n: int, rng: Any = None) -> Any:
        chosen = np.array(super().sample(n, rng).all_cells, np.int64)
        return self[np.isin(np.array(self.all_cells, np.int64), simulator.state.share(chosen))]

    def write_data(
        self, io: Any, variables: Any = "all", gather: bool = True, *rest: Any, **keywords: Any
    ) -> None:
        super().write_data(
            io, variables, True, *rest, **keywords
        )  # every rank has all, so only one may write


class Cells:
    """What a population and a view have in common. `indices` are those in the population `whole`."""

    _assembly_class = Assembly
    _simulator: simulator.State
    whole: "Population"
    indices: Indices
    celltype: Any
    size: int

    def _get_view(self, selector: Any, label: str | None = None) -> "PopulationView":
        return PopulationView(self, selector, label)

    def sample(self, n: int, rng: Any = None) -> "PopulationView":
        return self._get_view(self._simulator.share(common.BasePopulation.sample(self, n, rng).mask))

    def _get_parameters(self, *names: str) -> Any:
        given = {}
        for name in names:
            if name not in self.whole.parameters:
                raise errors.NonExistentParameterError(
                    name, type(self.celltype).__name__, self.whole.parameters
                )
            values = self.whole.parameters[name][self.indices]
            given[name] = (
                simplest(values) if values.dtype != object else values[0] if self.size == 1 else values
            )
        return ParameterSpace(given, shape=(self.size,))

    def set(self, **parameters: Any) -> None:
        """Gives the cells new values, from the next step on."""
        for name in parameters.keys() - self.whole.parameters.keys():
            raise errors.NonExistentParameterError(name, type(self.celltype).__name__, self.whole.parameters)
        common.BasePopulation.set(self, **parameters)

    def _set_parameters(self, parameter_space: Any) -> None:
        whole = self.whole
        given = self._simulator.share(
            {
                name: own_copy(values.evaluate(simplify=True), self.size)
                for name, values in parameter_space.items()
            }
        )
        for name, values in given.items():
            if whole.source is not None:
                whole.source.check(name, values)
            elif not np.all(np.isfinite(values)):
                raise errors.InvalidParameterValueError(
                    f"the {name} of {whole.label!r} must be a finite number"
                )
        differs = np.zeros(self.size, bool)
        for name, values in given.items():
            stored = whole.parameters.setdefault(name, np.full(whole.size, np.nan, values.dtype))
            differs |= True if values.dtype == object else stored[self.indices] != values
            stored[self.indices] = values
        if differs.any():
            self._simulator.changed = True
            if whole.source is not None:
                whole.source.change(self.indices[differs])

    def initialize(self, **initial_values: Any) -> None:
        """Gives state variables a value now, and after each reset()."""
        whole, state = self.whole, self._simulator
        known = getattr(self.celltype, "variables", {})
        for name, given in initial_values.items():
            if name not in known:
                raise errors.NonExistentParameterError(name, type(self.celltype).__name__, known)
            values = state.share(
                own_copy(LazyArray(given, (self.size,), float).evaluate(simplify=True), self.size)
            )
            if not np.all(np.isfinite(values)):
                raise errors.InvalidParameterValueError(
                    f"the initial {name} of {whole.label!r} must be a finite number"
                )
            first = whole.first_state.setdefault(name, np.zeros(whole.size))
            first[self.indices] = values
            whole.initial_values[name] = LazyArray(simplest(first.copy()), (whole.size,), float)
            whole.pending_state.setdefault(name, np.full(whole.size, np.nan))[self.indices] = values
            state.changed = True


class Population(Cells, common.Population):
    _recorder_class = Recorder

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        state = self._simulator = simulator.state
        try:
            super().__init__(*arguments, **keywords)
        except BaseException:
            state.recorders[:] = [each for each in state.recorders if each.population is not self]
            raise
        self.name: str = engine_name(self.label, {each.name for each in state.populations})
        state.populations.append(self)
        state.cells += self.size
        state.changed = True

    def _create_cells(self) -> None:
        if not isinstance(self.celltype, cells.Cell):
            raise Unsupported(f"{type(self.celltype).__name__} is no cell type of spikehelm.pynn")
        if not 0 < self.size <= 4e9:
            raise errors.InvalidDimensionsError(f"the size is {self.size}, and must be from 1 to 4e9")
        self.size = int(self.size)
        first = self._simulator.cells + 1
        self.all_cells = np.fromiter(
            map(type("ID", (ID,), {"parent": self}), range(first, first + self.size)), object
        )
        self._mask_local = np.ones(self.size, bool)
        self.whole, self.indices = self, np.arange(self.size)
        self.number = len(self._simulator.populations)
        self.parameters: dict[str, NDArray[Any]] = {}
        self.first_state: dict[str, Reals] = {}
        self.pending_state: dict[str, Reals] = {}  # NaN for the cells that keep theirs
        self.source = make_source(self)
        given = self.celltype.native_parameters
        given.shape = (self.size,)
        self._set_parameters(given)

    @property
    def tile_size(self) -> int:
        """It follows from this population alone, so that no later one changes the drawn synapses."""
        return min(max(1 << (self.size // TILES_WANTED).bit_length(), SMALLEST_TILE), LARGEST_TILE)

    @property
    def has_layout(self) -> bool:
        return not isinstance(self.structure, space.Line)

    def _set_cell_initial_value(self, cell: ID, variable: str, value: float) -> None:
        cell.as_view().initialize(**{variable: value})

    def start_again(self) -> None:
        if self.source is not None:
            self.source.start_again()


class PopulationView(Cells, common.PopulationView):
    def __init__(self, parent: Any, selector: Any, label: str | None = None) -> None:
        self._simulator = parent._simulator
        super().__init__(parent, selector, label)
        self.whole, self.indices = parent.whole, parent.indices[self.mask]


def members(collection: Any) -> list[Any]:
    """The populations and views of any of the three kinds."""
    return list(collection.populations) if isinstance(collection, common.Assembly) else [collection]
