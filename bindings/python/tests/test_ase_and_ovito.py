"""The real ASE and OVITO read gasbox's files, and gasbox reads theirs."""

import ase.io
import numpy as np
import ovito.io
import pytest
from ase import Atoms, units

import gasbox

MIXTURE = {
    "box": {"size": ["8 nm", "6 nm", "5 nm"], "boundary": ["walls", "periodic", "walls"]},
    "gas": [{"name": "helium", "count": 30, "temperature": 300}, {"name": "N2", "count": 20, "temperature": 300}],
    "run": {"until": "20 ps"},
}
METRES, KG = 1 / units.m, 1 / units.kg
METRES_A_SECOND = units.s / units.m


def assert_same(found, expected, tolerance=1e-7):
    """The tolerance covers the differences between editions of the physical constants."""
    assert np.abs(np.asarray(found) - expected).max() <= tolerance * np.abs(expected).max()


@pytest.fixture(scope="module")
def end():
    return gasbox.Simulation(MIXTURE).advance("20 ps")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frames")
    for name in ("frames.xyz", "frames.dump"):
        gasbox.run(MIXTURE, trajectory=folder / name, every="5 ps")
    return folder


@pytest.mark.parametrize("name", ["frames.xyz", "frames.dump"])
def test_ase_reads_ours(folder, end, name):
    frames = ase.io.read(folder / name, ":", format="extxyz" if name.endswith("xyz") else "lammps-dump-text")
    last = frames[-1]
    assert len(frames) == 5 and last.pbc.tolist() == [False, True, False] and last.get_chemical_formula() == "He30X20"
    assert_same(last.cell.lengths(), [80, 60, 50])
    assert_same(last.positions * METRES, end.positions)
    assert_same(last.get_velocities() * METRES_A_SECOND, end.velocities)
    # From a dump, ASE takes the mass of each element, and none for X.
    known = slice(None if name.endswith("xyz") else 30)
    assert_same(last.get_masses()[known] * KG, end.masses[known])


@pytest.mark.parametrize(("name", "speed"), [("frames.xyz", METRES_A_SECOND), ("frames.dump", 100)])
def test_ovito_reads_ours(folder, end, name, speed):
    pipeline = ovito.io.import_file(folder / name)
    last = pipeline.compute(4)
    assert pipeline.num_frames == 5 and last.cell.pbc == (False, True, False)
    assert_same(last.particles.positions[...] * METRES, end.positions)
    assert_same(last.particles.velocities[...] * speed, end.velocities)
    assert_same(last.particles["Radius"][...] * METRES, end.radii)
    assert_same(last.particles["Mass"][...] * KG, end.masses)


def assert_is_the_end(scene, end, velocities):
    gas = gasbox.Simulation(scene)
    # ASE keeps eight decimals, and OVITO ten digits.
    for found, expected in zip(
        [gas.positions, gas.velocities, gas.masses, gas.radii],
        [end.positions, velocities, end.masses, end.radii],
        strict=True,
    ):
        assert_same(found, expected, 1e-6)
    assert_same(gas.read()["box"], [8e-9, 6e-9, 5e-9])


def test_we_read_what_ase_has_changed(folder, end, tmp_path):
    atoms = ase.io.read(folder / "frames.xyz")
    atoms.set_velocities(-atoms.get_velocities())
    ase.io.write(tmp_path / "ase.xyz", atoms)
    assert_is_the_end(tmp_path / "ase.xyz", end, -end.velocities)


@pytest.mark.parametrize(("name", "unit"), [("frames.xyz", "ASE"), ("frames.dump", "Å/ps")])
def test_we_read_what_ovito_exports(folder, end, tmp_path, name, unit):
    columns = ["Particle Type", "Position", "Velocity", "Mass", "Radius"]
    data = ovito.io.import_file(folder / name).compute(4)
    ovito.io.export_file(data, tmp_path / "ovito.xyz", "xyz", columns=columns)
    with pytest.raises(ValueError, match="what unit its velocities are in"):
        gasbox.Simulation(tmp_path / "ovito.xyz")
    assert_is_the_end(gasbox.Scene(tmp_path / "ovito.xyz", set={"start_speed_unit": unit}), end, end.velocities)


def test_a_gas_made_in_ase_has_its_temperature_here(tmp_path):
    atoms = Atoms("ArNe", [[1, 1, 1], [6, 6, 6]], cell=[10, 10, 10], pbc=True).repeat(3)
    momenta = np.random.default_rng(1).normal(size=(54, 3))
    atoms.set_momenta(momenta - momenta.mean(axis=0))
    atoms.write(tmp_path / "made.xyz")
    now = gasbox.Simulation(tmp_path / "made.xyz").advance("10 ps").read()
    # The two tables of atomic masses agree to four digits.
    assert now["temperature"] == pytest.approx(atoms.get_temperature() * 54 / 53, rel=1e-4)
    assert now["pair_collisions"] > 0 and now["wall_collisions"] == 0


def test_disks_in_reduced_units_go_there_and_back(tmp_path):
    disks = gasbox.Scene("fluid", set={"box.dimensions": 2}, until=3)
    gasbox.run(disks, out=tmp_path)
    positions = gasbox.Simulation(disks).advance(3).positions
    assert_same(ovito.io.import_file(tmp_path / "final.xyz").compute().particles.positions[:, :2], positions)
    ase.io.read(tmp_path / "final.xyz").write(tmp_path / "back.xyz")
    assert_same(gasbox.Simulation(tmp_path / "back.xyz").positions, positions)
