"""A `Simulation` advanced by hand; threads; and Ctrl-C."""

import io
import pickle
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from PIL import Image

import gasbox

both_engines = pytest.mark.parametrize("engine", ["cpu", "gpu"])


@both_engines
def test_two_atoms_from_arrays_meet_as_they_should(engine):
    atoms = {"positions": [[2, 2], [5, 2]], "velocities": [[1, 0], [0, 0]], "masses": [1, 3], "radii": 0.5}
    gas = gasbox.Simulation({"units": "reduced", "box": {"size": [10, 4]}}, engine=engine, **atoms)
    gas.advance(1).advance(by=3)
    assert gas.time == 4 and gas.read()["pair_collisions"] == 1 and gas.read()["engine"] == engine
    assert gas.positions == pytest.approx(np.array([[3, 2], [6, 2]]), abs=1e-5)
    assert gas.velocities == pytest.approx(np.array([[-0.5, 0], [0.5, 0]]), abs=1e-6)
    assert (gas.masses.tolist(), gas.radii.tolist()) == ([1, 3], [0.5, 0.5])


def test_the_arrays_of_one_gas_start_another():
    first = gasbox.Simulation("helium").advance("50 ps")
    second = gasbox.Simulation("helium", positions=first.positions, velocities=np.asfortranarray(first.velocities))
    assert second.advance("20 ps").positions == pytest.approx(first.advance(by=20e-12).positions, abs=1e-17)
    heavier = gasbox.Simulation("helium", positions=first.positions, masses=2e-26)
    assert set(heavier.masses) == {2e-26} and heavier.read()["temperature"] == pytest.approx(298)


@pytest.mark.parametrize(
    ("atoms", "cause"),
    [
        ({"positions": [1, 2, 3]}, "one row for each atom"),
        ({"positions": [[1, 1, 1], [1.5, 1, 1]]}, "overlap"),
        ({"positions": [[1, 1, 1], [3, 1, 11]]}, "outside"),
        ({"positions": [[1, 1, np.nan]]}, "position of atom 0"),
        ({"positions": [[1, 1, 1]], "velocities": np.ones((2, 3))}, "one entry for each atom"),
        ({"velocities": [[1, 1, 1]]}, "go with positions"),
    ],
)
def test_bad_arrays_are_refused_by_their_cause(atoms, cause):
    scene = {"units": "reduced", "box": {"size": 10}, "gas": {"mass": 1, "radius": 0.5, "temperature": 1}}
    with pytest.raises(ValueError, match=cause):
        gasbox.Simulation(scene, **atoms)


@both_engines
def test_actions_change_the_gas_and_the_ledger_stays_closed(engine):
    gas = gasbox.Simulation("helium", engine=engine).apply(temperature="600 K")
    assert gas.read()["temperature"] == pytest.approx(600)
    now = gas.apply(add=10).apply(wall="x+", velocity="-50 m/s").advance("0.1 ns").read()
    assert gas.positions.shape == (60, 3) and now["box"][0] == pytest.approx(now["box"][1] - 5e-9, abs=1e-14)
    assert now["ledger"]["work"] > 0 and now["ledger"]["heat"] > 0 and abs(now["energy_drift"]) < 1e-6
    with pytest.raises(ValueError, match="velocity"):
        gas.apply(wall="x+", velocty=0)
    with pytest.raises(ValueError, match="cannot advance"):
        gas.advance("1 ps")


@both_engines
def test_a_notebook_gets_a_picture_which_does_not_change_the_run(engine):
    seen, unseen = (gasbox.Simulation("helium", engine=engine) for _ in range(2))
    picture = np.asarray(Image.open(io.BytesIO(seen.advance("0.1 ns")._repr_png_())).convert("HSV"))
    assert picture.shape[:2] == (500, 880) and (picture[:, :500, 1] > 128).sum() > 1000
    assert np.array_equal(seen.advance("0.2 ns").positions, unseen.advance("0.2 ns").positions)


def test_other_threads_run_meanwhile():
    """Python would switch threads only after 1,000 s, so this one goes on early only if the other lets go."""
    gas, interval = gasbox.Simulation("fluid", engine="cpu"), sys.getswitchinterval()
    thread = threading.Thread(target=gas.advance, args=[300])
    sys.setswitchinterval(1000)
    try:
        thread.start()
        assert thread.is_alive()
    finally:
        sys.setswitchinterval(interval)
        thread.join()
    assert gas.time == 300


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
@pytest.mark.parametrize(
    "call",
    [
        "gas.advance(1e7)",
        "gasbox.run('fluid', until=1e7, out='out')",
        "gasbox.sweep('fluid', {'seed': [1, 2, 3]}, until=1e7)",
    ],
)
def test_ctrl_c_stops_a_run_that_would_take_hours(call, tmp_path):
    script = f"""
import gasbox, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
gas = gasbox.Simulation('fluid')
try:
    print(flush=True)
    {call}
except KeyboardInterrupt:
    print(gas.advance(by=1).time)
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            time.sleep(1)
            child.send_signal(signal.SIGINT)
            assert float(child.communicate(timeout=60)[0]) >= 1
        finally:
            child.kill()
    if "out=" in call:
        assert gasbox.Simulation(tmp_path / "out" / "checkpoint.gasbox").time > 0


def test_the_scenes_and_adapters_are_listed():
    assert "Maxwell" in gasbox.scenes()["helium"] and gasbox.adapters()
    with pytest.raises(ValueError, match="no such"):
        gasbox.choose_adapter("no such")


@pytest.mark.parametrize("engine", ["cpu", "gpu"])
def test_it_takes_new_atoms_and_goes_on_the_same_after_a_pickle(engine):
    gas = gasbox.Simulation("fluid", engine=engine, set={"gas.0.well_depth": 1}).advance(0.2)
    with pytest.raises(ValueError, match="read-only"):
        gas.velocities[0] = 0
    with pytest.raises(ValueError, match="overlap"):
        gas.positions = np.zeros_like(gas.positions)
    before = gas.read()["kinetic_energy"]
    gas.velocities = 2 * gas.velocities
    assert gas.read()["ledger"]["work"] == pytest.approx(3 * before)
    gas.positions = gas.positions + 0.3 * gas.box
    copy = pickle.loads(pickle.dumps(gas))
    assert (copy.advance(0.4).positions == gas.advance(0.4).positions).all() and copy.read() == gas.read()
    assert abs(gas.read()["energy_drift"]) < 1e-5
