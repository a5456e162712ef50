import numpy as np
import pytest

import gasbox

GAS = {"gas.0.count": 200, "gas.0.well_depth": 1, "gas.0.rotates": True}


@pytest.mark.parametrize("engine", ["cpu", "gpu"])
def test_bonds_and_rotation_are_those_of_the_atoms(engine):
    gas = gasbox.Simulation("fluid", set=GAS, engine=engine).advance(0.5)
    now, (first, second) = gas.read(), gas.bound_pairs.T
    apart = gas.positions[first] - gas.positions[second]
    apart -= np.round(apart / now["box"]) * now["box"]
    assert np.linalg.norm(apart, axis=1).max() < 1.5001
    assert len(first) == now["bound_pairs"] == pytest.approx(-200 * now["well_energy"])
    assert gas.rotational_energies.sum() == pytest.approx(now["rotational_energy"])


def test_a_run_has_the_energies_and_a_thermostat_books_its_heat():
    result = gasbox.run("fluid", set={**GAS, "thermostat.temperature": 3}, until=10)
    assert result.series["rotational_temperature"][-1] == pytest.approx(3, rel=0.3)
    assert result.summary["well_energy"]["value"] < -3
    assert result.summary["ledger"]["heat"] > 500
