"""Measuring a gas by hand, against freud on the same frames; and the recipes of the docs."""

import re
import shlex
import subprocess
from pathlib import Path

import freud
import numpy as np
import pytest

import gasbox

RECIPES = re.findall(r"```(\w+)\n(.*?)```", (Path(__file__).parents[3] / "docs/recipes.md").read_text(), re.DOTALL)


def system(gas):
    positions = np.pad(gas.positions - gas.box / 2, ((0, 0), (0, 3 - len(gas.box))))
    return freud.Box.from_box(gas.box), positions


@pytest.mark.parametrize("engine", ["cpu", "gpu"])
@pytest.mark.parametrize(("dimensions", "packing"), [(3, 0.45), (2, 0.66)])
def test_bond_order_and_g_of_r_equal_freuds(engine, dimensions, packing):
    gas = gasbox.Simulation("fluid", engine=engine, set={"box.dimensions": dimensions, "box.packing": packing})
    result = gas.advance(1).measure("bond_order", "pair_correlation")
    found = {name: own["value"] for name, own in result.summary["measurements"].items()}
    assert gas.time == 1 and np.array_equal(result.last.positions, gas.positions)

    if dimensions == 3:
        theirs = freud.order.Steinhardt(6).compute(system(gas), {"num_neighbors": 12})
        whole, local = theirs.order, theirs.particle_order.mean()
    else:
        psi = freud.order.Hexatic(6).compute(system(gas), {"num_neighbors": 6}).particle_order
        whole, local = abs(psi.mean()), abs(psi).mean()
    assert (found["bond_order"], found["local_bond_order"]) == pytest.approx((whole, local), abs=1e-4)

    # freud works in single precision, so a pair may fall in the next bin. It divides by N, and we by N - 1.
    theirs = freud.density.RDF(bins=128, r_max=4).compute(system(gas))
    one_pair = 2 * (theirs.rdf / np.maximum(theirs.bin_counts, 1))
    assert np.all(abs(result.curves["pair_correlation"]["g"] * 499 / 500 - theirs.rdf) <= 2.01 * one_pair + 1e-4)


def test_the_structure_factor_is_freuds_over_the_same_frames():
    gas, frames = gasbox.Simulation("fluid", atoms=256), 60
    theirs, ours = freud.diffraction.StaticStructureFactorDirect(bins=18, k_min=3.6, k_max=10.08), 0
    for _ in range(frames):
        curve = gas.advance(by=2).measure("structure_factor").curves["structure_factor"]
        ours += curve["S"][(curve["k"] > 3.6) & (curve["k"] < 10.08)] / frames
        theirs.compute(system(gas), reset=False)
    # The two take different waves, about 16 or more in a bin, whose strengths are exponentially distributed.
    assert ours == pytest.approx(theirs.S_k, rel=4 * (2 / (16 * frames)) ** 0.5)


def test_a_simulation_is_measured_from_where_it_is():
    gas = gasbox.Simulation("fluid").advance(5)
    tensor = gas.pressure_tensor(by=20)
    assert gas.time == 25 and tensor == pytest.approx(2.2813 * np.eye(3), abs=0.05)
    result = gas.measure("free_path", by=10)
    z = result.summary["compressibility"]
    assert result.summary["warm_up"] == 25 and abs(z["value"] - z["theory"]) < 4 * z["error"]
    # A gas that has only just been changed has no theory.
    assert gas.apply(add=20).measure(by=0.2).summary["compressibility"]["theory"] is None
    with pytest.raises(ValueError, match="viscosity"):
        gas.measure("viscocity", by=1)


def test_a_result_has_the_last_state():
    last = gasbox.run("fluid", until=6, set={"growth": {"rate": 0.05, "to": 0.5}, "gas.0.polydispersity": 0.1}).last
    assert (4 / 3 * np.pi * last.radii**3).sum() / last.box.prod() == pytest.approx(0.5)
    assert last.positions.shape == last.velocities.shape == (500, 3) and list(last.ids) == list(range(500))


@pytest.mark.parametrize(("language", "code"), RECIPES, ids=range(len(RECIPES)))
def test_each_recipe_runs(language, code, root, tmp_path):
    if language == "python":
        exec(code, {})
        return
    for line in code.splitlines():
        words = shlex.split(line)
        subprocess.run([root / "target/debug/gasbox", *words[1:]], cwd=tmp_path, check=True, capture_output=True)
        assert list((tmp_path / words[-1]).rglob("*.svg"))
