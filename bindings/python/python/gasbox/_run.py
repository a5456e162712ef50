"""Whole runs and their results, one at a time or many."""

from __future__ import annotations

import itertools
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from threading import Event
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._scene import Changes, Engine, Quantity, Source, option, recipe, start

if TYPE_CHECKING:
    from typing_extensions import Unpack

Columns: TypeAlias = dict[str, NDArray[np.float64]]
Path: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class Speeds:
    """The histogram of one species' speeds."""

    species: str
    edges: NDArray[np.float64]
    """One more than the counts. For balls of mixed masses they are in each ball's thermal speed."""
    counts: NDArray[np.int64]
    theory: NDArray[np.float64] | None
    """The counts that Maxwell's law expects, if the gas was in equilibrium."""
    faster: int
    """The speeds past the last edge."""

    @classmethod
    def _of(cls, own: Mapping[str, Any]) -> Speeds:
        counts = np.array(own["counts"], dtype=np.int64)
        theory = None if own["theory"] is None else counts.sum() * np.array(own["theory"][:-1])
        return cls(
            own["species"], np.arange(len(counts)) * (own["bin_width"] or 0.125), counts[:-1], theory, int(counts[-1])
        )


@dataclass(frozen=True, repr=False)
class State:
    """The atoms at one moment, with a row for each."""

    ids: NDArray[np.uint32]
    positions: NDArray[np.float64]
    velocities: NDArray[np.float64]
    masses: NDArray[np.float64]
    radii: NDArray[np.float64]
    box: NDArray[np.float64]
    """Its sides."""

    @classmethod
    def _of(cls, ids: NDArray[np.uint32], box: Sequence[float], values: NDArray[np.float64]) -> State:
        rows, axes = values.reshape(-1, 8), len(box)
        return cls(ids, rows[:, :axes], rows[:, 3 : 3 + axes], rows[:, 6], rows[:, 7], np.array(box))


@dataclass(frozen=True, repr=False)
class Result:
    """What a run found."""

    summary: dict[str, Any]
    """The object that `gasbox run --json` prints."""
    series: Columns
    """The samples from `warm_up` on, with the columns of series.csv."""
    speeds: list[Speeds]
    curves: dict[str, Columns]
    """The columns of each measurement that gives a curve."""
    last: State | None
    """The atoms at the end. There are none if the GPU was lost."""
    varied: dict[str, Any] = field(default_factory=dict)
    """In a sweep, the values that this run had."""

    def __repr__(self) -> str:
        summary = self.summary
        return f"<gasbox.Result {summary['title']!r}, {summary['atoms']:,} atoms up to time {summary['time']:g}>"


@dataclass(frozen=True)
class Writing:
    out: Path | None = None
    trajectories: Sequence[Path] = ()
    every: str | None = None
    per_decade: int | None = None
    events: Path | None = None
    overwrite: bool = False
    path: Path | None = None


def result_of(text: str, tables: Iterable[tuple[str, Any]], last: Any) -> Result:
    summary, curves = json.loads(text), {name: dict(columns) for name, columns in tables}
    speeds = [Speeds._of(own) for own in summary["speeds"]]
    return Result(summary, curves.pop("series"), speeds, curves, last and State._of(*last))


def measured(scene: Any, engine: Engine, writing: Writing, stop: Event | None = None) -> Result:
    found, error = _core.run(scene, engine, writing, stop)
    if error:
        vars(error)["result"] = result_of(*found)
        raise error
    return result_of(*found)


def handed_out(scenes: Sequence[Any], engine: Engine, executor: Executor) -> list[Result | BaseException]:
    stop = Event()
    shared = stop if isinstance(executor, ThreadPoolExecutor) else None
    futures = [executor.submit(measured, loaded, engine, Writing(), shared) for loaded in scenes]
    try:
        return [future.exception() or future.result() for future in futures]
    finally:
        stop.set()
        for future in futures:
            future.cancel()


def run(
    scene: Source,
    *,
    engine: Engine = "auto",
    out: Path | None = None,
    trajectory: Path | Sequence[Path] = (),
    every: Quantity | None = None,
    per_decade: int | None = None,
    events: Path | None = None,
    overwrite: bool = False,
    **changes: Unpack[Changes],
) -> Result:
    """Runs a scene, or resumes a checkpoint, as `gasbox run` does. With `out`, Ctrl-C leaves a checkpoint.

    A run that stops early writes its files all the same, and its exception carries what it found as `result`.
    """
    path = scene if isinstance(scene, str | os.PathLike) else None
    frames = [trajectory] if isinstance(trajectory, str | os.PathLike) else list(trajectory)
    if (every is not None or per_decade is not None) and not frames:
        raise ValueError("per_decade or every goes with a trajectory")
    writing = Writing(out, frames, None if every is None else option(every), per_decade, events, overwrite, path)
    return measured(start(scene, changes), engine, writing)


def sweep(
    scene: Source,
    vary: Mapping[str, Iterable[Any]],
    *,
    repeats: int = 1,
    engine: Engine = "auto",
    executor: Executor | None = None,
    **changes: Unpack[Changes],
) -> list[Result]:
    """Runs a scene for every combination of values, `repeats` times with one seed after another.

    The first key changes fastest, and the repeats slowest. Every scene is checked before any runs.
    If a run fails all the same, the rest go on, and its exception is raised with theirs as `results`.
    With no `executor`, the runs share this machine's cores and its GPU, as those of `gasbox sweep` do.
    """
    if any(isinstance(values, str) for values in vary.values()):
        raise TypeError("each key of vary takes a list of values")
    lists = {key: list(values) for key, values in vary.items()}
    typed = [(key.lower(), [option(value) for value in values]) for key, values in lists.items()]
    scenes = _core.Scene.sweep(recipe(scene, changes), typed, repeats)
    combinations = [dict(zip(lists, own[::-1], strict=True)) for own in itertools.product(*reversed(lists.values()))]
    if executor:
        outcomes = handed_out(scenes, engine, executor)
    else:
        outcomes = [own if isinstance(own, Exception) else result_of(*own) for own in _core.run_all(scenes, engine)]
    runs = zip(outcomes, itertools.cycle(combinations))
    results = [replace(outcome, varied=own) for outcome, own in runs if isinstance(outcome, Result)]
    if error := next((outcome for outcome in outcomes if isinstance(outcome, BaseException)), None):
        vars(error)["results"] = results
        raise error
    return results
