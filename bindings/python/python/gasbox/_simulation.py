"""A gas that is advanced by hand."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._run import Result, result_of
from ._scene import Changes, Engine, Quantity, Source, option, start, toml, vectors

if TYPE_CHECKING:
    from typing_extensions import Unpack

Item = TypeVar("Item", bound=np.generic)


def frozen(copy: NDArray[Item]) -> NDArray[Item]:
    """Writing into a copy would change nothing in the gas, so it is refused."""
    copy.flags.writeable = False
    return copy


class Simulation:
    """A gas at some time. Looking at it never changes the run.

    `scene` is a name, a path, a checkpoint, a dictionary or a `Scene`. With `positions`, the gas is those atoms.
    """

    def __init__(self, scene: Source, *, engine: Engine = "auto", **changes: Unpack[Changes]) -> None:
        self._core = _core.Simulation(start(scene, changes), engine)

    def advance(self, until: Quantity | None = None, *, by: Quantity | None = None) -> Simulation:
        """Runs up to the time `until`, or on `by` so much. After Ctrl-C it stands where it had got to."""
        if (until is None) == (by is None):
            raise TypeError("advance takes one of until and by")
        self._core.advance(option(by if until is None else until), until is None)
        return self

    def measure(self, *names: str, by: Quantity = 0) -> Result:
        """Runs on `by` so much, and returns the averages over that time with the measurements that are named.

        With no time it gives the structure of the gas as it is: pair_correlation, structure_factor and bond_order.
        """
        return result_of(*self._core.measure(toml(list(names)), option(by)))

    def pressure_tensor(self, *, by: Quantity) -> NDArray[np.float64]:
        """Runs on `by` so much, and returns the mean over that time. Hard atoms have none at a single moment."""
        found = self.measure("pressure_tensor", by=by).summary["measurements"]
        if "pressure_xx" not in found:
            raise ValueError("a pressure tensor takes a gas, and some time")
        axes = "xyz"[: len(self.box)]
        return np.array([[found["pressure_" + min(a + b, b + a)]["value"] for b in axes] for a in axes])

    def apply(self, **action: Any) -> Simulation:
        """Applies an action now. It has the keys of an [[action]], as in `apply(wall="x+", velocity="-5 m/s")`."""
        self._core.apply(toml(action))
        return self

    @property
    def time(self) -> float:
        return self._core.time()

    @property
    def positions(self) -> NDArray[np.float64]:
        """One row for each atom and one column for each axis. Balls come first. Assign a whole array to change it."""
        return frozen(self._core.positions())

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        self._core.set_atoms(vectors("positions", values), vectors("velocities", self.velocities))

    @property
    def velocities(self) -> NDArray[np.float64]:
        return frozen(self._core.velocities())

    @velocities.setter
    def velocities(self, values: ArrayLike) -> None:
        self._core.set_atoms(vectors("positions", self.positions), vectors("velocities", values))

    @property
    def box(self) -> NDArray[np.float64]:
        """Its sides, now."""
        return frozen(np.array(self.read()["box"], dtype=np.float64))

    @property
    def ids(self) -> NDArray[np.uint32]:
        """Each row's atom. An atom keeps its id when others are removed."""
        return frozen(self._core.ids())

    @property
    def rotational_energies(self) -> NDArray[np.float64]:
        """Each atom's, which is 0 unless it is a molecule that rotates."""
        return frozen(self._core.rotational_energies())

    @property
    def bound_pairs(self) -> NDArray[np.uint32]:
        """The two rows of `positions`, for each pair that is within its well."""
        return frozen(self._core.bound_pairs().reshape(-1, 2))

    @property
    def masses(self) -> NDArray[np.float64]:
        return frozen(self._core.sizes()[:, 0])

    @property
    def radii(self) -> NDArray[np.float64]:
        return frozen(self._core.sizes()[:, 1])

    def read(self) -> dict[str, Any]:
        """The present temperature, energies, momentum and counts, under the keys that a summary has for them."""
        totals: dict[str, Any] = json.loads(self._core.read())
        return totals

    def picture(
        self, size: tuple[int, int] = (880, 500), *, histogram: bool = True, theme: Literal["dark", "light"] = "light"
    ) -> bytes:
        """The gas as a PNG file. It needs a graphics adapter, which may be a software one."""
        if theme not in ("dark", "light"):
            raise ValueError('the theme is "dark" or "light"')
        return self._core.picture(*size, histogram, theme == "light")

    def __getstate__(self) -> bytes:
        return self._core.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self._core = _core.Simulation.from_bytes(state)

    def _repr_png_(self) -> bytes | None:
        return self.picture() if _core.adapters() else None

    def __repr__(self) -> str:
        now = self.read()
        return f"<gasbox.Simulation {now['title']!r}, {now['atoms']:,} atoms at time {now['time']:g}, {now['engine']}>"
