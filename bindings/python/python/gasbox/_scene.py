"""Scenes, and the ways to name one."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

if TYPE_CHECKING:
    from typing_extensions import Unpack

Engine: TypeAlias = Literal["auto", "gpu", "cpu"]
Quantity: TypeAlias = float | str
Source: TypeAlias = "str | os.PathLike[str] | Mapping[str, Any] | Scene"


class Changes(TypedDict, total=False):
    """What can be changed in a scene as it is loaded. The first five are the command line's options."""

    atoms: float | None
    until: Quantity | None
    seed: int | None
    set: Mapping[str, Any]
    measure: str | Sequence[str] | None
    # Atoms one by one, with a row for each. A single mass or radius serves them all.
    positions: ArrayLike
    velocities: ArrayLike
    masses: ArrayLike
    radii: ArrayLike
    species: ArrayLike


@dataclass(frozen=True)
class Options:
    set: list[str]
    until: str | None
    seed: str | None
    atoms: str | None


@dataclass(frozen=True)
class Recipe:
    name: str
    text: str | None
    arrays: tuple[Any, ...] | None
    options: Options


def plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a scene cannot hold a {type(value).__name__}")


def toml(value: Any) -> str:
    return _core.toml_value(json.dumps(value, default=plain))


def document(table: Mapping[str, Any]) -> str:
    return "".join(f"{toml(key)} = {toml(value)}\n" for key, value in table.items())


def option(value: Any) -> str:
    """A value as it would be typed after an option."""
    return str(value) if isinstance(value, str) or type(value) is int else toml(value)


def vectors(name: str, values: ArrayLike) -> NDArray[np.float64]:
    array = np.asarray(values, dtype=np.float64)
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise ValueError(f"{name} must have one row for each atom, and 2 or 3 columns, not the shape {array.shape}")
    return np.ascontiguousarray(np.pad(array, ((0, 0), (0, 3 - array.shape[1]))))


def arrays(changes: Changes) -> tuple[Any, ...] | None:
    if "positions" not in changes:
        if changes.keys() & {"velocities", "masses", "radii", "species"}:
            raise ValueError("velocities, masses, radii and species go with positions")
        return None
    positions = vectors("positions", changes["positions"])

    def column(values: ArrayLike) -> NDArray[Any]:
        return np.full(len(positions), values) if np.ndim(values) == 0 else np.ravel(values)

    velocities = vectors("velocities", changes.get("velocities", np.empty((0, 3))))
    masses, radii = (
        column(values).astype(np.float64) for values in (changes.get("masses", ()), changes.get("radii", ()))
    )
    labels, species = np.unique(column(changes.get("species", ())), return_inverse=True)
    return positions, velocities, masses, radii, species.astype(np.uint32), [str(label) for label in labels]


def recipe(source: Source, changes: Changes) -> Recipe:
    if unknown := changes.keys() - Changes.__annotations__.keys():
        raise TypeError(f"unexpected keyword {min(unknown)!r}; a key of the scene goes in set={{...}}")
    if isinstance(source, Scene):
        # The changes go on top of those that made it.
        base = source._recipe
    elif isinstance(source, Mapping):
        base = Recipe("scene", document(source), None, Options([], None, None, None))
    else:
        base = Recipe(os.fspath(source), None, None, Options([], None, None, None))
    settings = dict(changes.get("set", {}))
    if measure := changes.get("measure"):
        settings["run.measure"] = measure.split(",") if isinstance(measure, str) else measure
    given = {key: option(changes.get(key)) for key in ("until", "seed", "atoms") if changes.get(key) is not None}
    added = [f"{key}={option(value)}" for key, value in settings.items()]
    outdated = {key: None for key, path in [("seed", "seed"), ("until", "run.until")] if path in settings}
    options = replace(base.options, set=base.options.set + added, **(outdated | given))
    return replace(base, arrays=arrays(changes) or base.arrays, options=options)


def start(source: Source, changes: Changes) -> Recipe | _core.Scene:
    return source._loaded if isinstance(source, Scene) and not changes else recipe(source, changes)


class Scene:
    """A checked scene, from a built-in name, a path, or a dictionary with the keys of a scene file.

    It pickles whole, so it can be sent to a machine that does not have its files.
    """

    def __init__(self, source: Source, **changes: Unpack[Changes]) -> None:
        own = recipe(source, changes)
        self._loaded = _core.Scene.load(start(source, changes))
        self._recipe: Recipe = replace(own, text=_core.text_of(own.name)) if own.text is None else own

    @property
    def title(self) -> str:
        return self._loaded.title

    @property
    def atoms(self) -> int:
        return self._loaded.atoms

    def to_toml(self) -> str:
        """The text of a scene file, with every option resolved. Atoms that were given one by one are not in it."""
        return self._loaded.to_toml()

    def __repr__(self) -> str:
        return f"<gasbox.Scene {self.title!r}, {self.atoms:,} atoms>"
