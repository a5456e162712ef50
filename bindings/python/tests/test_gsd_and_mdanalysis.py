"""Our trajectories in the readers that researchers use, and their files as our starts."""

import gsd.hoomd
import MDAnalysis
import numpy as np
import pytest
from ovito.io import import_file

import gasbox

THIN = {"atoms": 40, "set": {"box.packing": 0.0001, "run.warm_up": 0}}


@pytest.mark.parametrize("engine", ["cpu", "gpu"])
def test_every_reader_finds_the_atoms_and_how_often_they_went_round(tmp_path, engine):
    paths = [tmp_path / "a.gsd", tmp_path / "a.lammpstrj"]
    gasbox.run("fluid", until=300, trajectory=paths, every=150, engine=engine, **THIN)
    gas = gasbox.Simulation("fluid", engine=engine, **THIN)
    # Steps this short cannot miss a crossing.
    side, flown = gas.box[0], gas.positions
    for _ in range(100):
        step = gas.advance(by=3).positions - flown
        flown = flown + step - side * np.round(step / side)
    assert np.abs(flown).max() > 5 * side

    with gsd.hoomd.open(paths[0]) as frames:
        last = frames[-1]
        assert len(frames) == 3 and last.log["time"][0] == 300 and last.particles.types == ["spheres"]
    assert last.particles.position + side * (last.particles.image + 0.5) == pytest.approx(flown, abs=1e-4)
    assert last.particles.velocity == pytest.approx(gas.velocities, abs=1e-6)
    universe = MDAnalysis.Universe(paths[1], format="LAMMPSDUMP", dt=150, unwrap_images=True)
    assert universe.trajectory[2].positions == pytest.approx(flown, abs=1e-3)
    assert MDAnalysis.Universe(str(paths[0])).trajectory[2].positions == pytest.approx(last.particles.position)
    assert import_file(paths[0]).compute(2).particles.positions[...] == pytest.approx(last.particles.position)


@pytest.mark.parametrize("name", ["a.gsd", "a.dump"])
@pytest.mark.parametrize(("scene", "units"), [("helium", "si"), ("carnot", "reduced")])
def test_a_trajectory_is_a_start(tmp_path, name, scene, units):
    gasbox.run(scene, until=0, trajectory=tmp_path / name)
    first, again = gasbox.Simulation(scene), gasbox.Simulation(tmp_path / name, set={"units": units})
    for key in ["positions", "velocities", "masses", "radii", "box"]:
        expected = getattr(first, key)
        assert getattr(again, key) == pytest.approx(expected, rel=0, abs=1e-6 * np.abs(expected).max())
    assert not any(again.read()["periodic"])


def test_a_gsd_file_with_only_positions_has_hoomds_defaults(tmp_path):
    frame = gsd.hoomd.Frame()
    frame.configuration.box, frame.particles.N = [6, 6, 6, 0, 0, 0], 2
    with gsd.hoomd.open(tmp_path / "a.gsd", "w") as frames:
        for x in [1, 2]:
            frame.particles.position = [[0, 0, 0], [x, 0, -1]]
            frames.append(frame)
    gas = gasbox.Simulation(tmp_path / "a.gsd")
    assert gas.positions.tolist() == [[3, 3, 3], [5, 3, 2]] and gas.radii.tolist() == [0.5, 0.5]
    assert gas.read()["temperature"] == pytest.approx(1)


def test_a_resumed_run_carries_on_its_logarithmic_frames_and_their_images(tmp_path):
    def frames(name, *ends):
        path, out = tmp_path / f"{name}.gsd", tmp_path / name
        gasbox.run("fluid", until=ends[0], out=out, trajectory=path, every=0.1, per_decade=8, **THIN)
        for end in ends[1:]:
            gasbox.run(out / "checkpoint.gasbox", until=end, out=out, trajectory=path, overwrite=True)
        with gsd.hoomd.open(path) as own:
            return [(frame.configuration.step, frame.particles.image.tolist()) for frame in own]

    whole = frames("whole", 1000)
    steps = [step for step, _ in whole]
    assert steps[:4] == [0, 1, 2, 3] and steps[-9:] == [round(1000 * 10 ** (k / 8)) for k in range(9)]
    assert frames("broken", 400, 1000) == whole
