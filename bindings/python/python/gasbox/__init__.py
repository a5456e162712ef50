"""An exact hard-sphere gas on the GPU, checked by an independent CPU engine.

`run` measures a scene, `sweep` measures many, and a `Simulation` is advanced by hand.
Values are in the scene's units, and a quantity may be text with a unit, such as "77 K".
"""

import json
from typing import Any

from . import _core
from ._run import Result, Speeds, State, run, sweep
from ._scene import Scene
from ._simulation import Simulation

__all__ = [
    "Result",
    "Scene",
    "Simulation",
    "Speeds",
    "State",
    "adapters",
    "check",
    "choose_adapter",
    "run",
    "scenes",
    "sweep",
]
__version__: str = _core.VERSION


def scenes() -> dict[str, str]:
    """The built-in scenes, each with its lesson."""
    return dict(_core.scenes())


def adapters() -> list[str]:
    """A line about each graphics adapter of this machine."""
    return _core.adapters()


def check() -> dict[str, Any]:
    """Tests the graphics adapter anew, and returns what `gasbox check --json` prints."""
    verdict: dict[str, Any] = json.loads(_core.check())
    return verdict


def choose_adapter(choice: int | str) -> None:
    """Makes this process use the adapter with this number, or the first whose line holds this text."""
    _core.choose_adapter(str(choice))
