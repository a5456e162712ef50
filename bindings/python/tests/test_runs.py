"""`run` and `sweep`, on this machine and on a Dask cluster."""

import multiprocessing
import os
import pickle
import runpy
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from distributed import Client, LocalCluster
from PIL import Image

import gasbox


def timeless(summary):
    return {**summary, "collisions_per_second": None}


@pytest.mark.parametrize("engine", ["cpu", "gpu"])
def test_the_summary_is_the_command_lines(cli, engine):
    changes = {"gas.0.temperature": "77 K"}
    result = gasbox.run("helium", atoms=1e3, until="0.2 ns", seed=3, set=changes, measure="profiles", engine=engine)
    options = ["--atoms", "1e3", "--until", "0.2 ns", "--seed", 3, "--set", "gas.0.temperature=77 K"]
    assert timeless(result.summary) == timeless(
        cli("run", "helium", *options, "--measure=profiles", "--engine", engine)
    )
    assert result.summary["engine"] == engine
    assert result.series["time"][-1] == pytest.approx(0.2e-9, abs=0)
    assert result.series["temperature"] == pytest.approx(77)
    speeds = result.speeds[0]
    assert len(speeds.edges) == len(speeds.counts) + 1 == len(speeds.theory) + 1
    assert (speeds.counts.sum() + speeds.faster) % 1000 == 0
    assert result.curves["profiles"]["density"].tolist() == result.summary["curves"]["profiles"]["density"]


def test_errors_are_ordinary_and_have_the_command_lines_messages(cli, tmp_path):
    for key, value, cause in [("box.pakcing", "0.3", "packing"), ("gas.0.radius", "3,1 nm", "comma")]:
        with pytest.raises(ValueError, match=cause) as caught:
            gasbox.run("helium", set={key: value})
        assert str(caught.value).split(": ")[-1][:20] in cli("run", "helium", "--set", f"{key}={value}", status=2)
    for error, cause, scene, options in [
        (ValueError, "helium", "heluim", {}),
        (ValueError, "gpu", "helium", {"engine": "cuda"}),
        (ValueError, "500,000,000", "helium", {"atoms": 1e12}),
        (ValueError, "NaN", "helium", {"until": float("nan")}),
        (TypeError, "set=", "helium", {"temperature": 77}),
        (OSError, "file", "helium", {"out": tmp_path / "file" / "below"}),
        (RuntimeError, "jam|crush", "piston", {"atoms": 30, "set": {"wall.0.to": "0.9 nm"}, "until": "20 ns"}),
    ]:
        (tmp_path / "file").touch()
        with pytest.raises(error, match=cause):
            gasbox.run(scene, **options)


def test_a_folder_is_written_and_its_checkpoint_goes_on(tmp_path):
    gasbox.run("fluid", until=4, out=tmp_path, trajectory=tmp_path / "frames.xyz", every=1)
    assert (tmp_path / "frames.xyz").read_text().count("Lattice") == 5
    with pytest.raises(ValueError, match="exists already"):
        gasbox.run("fluid", until=4, out=tmp_path)
    resumed = gasbox.run(tmp_path / "checkpoint.gasbox", until=6)
    assert timeless(resumed.summary) == timeless(gasbox.run("fluid", until=6).summary)


def test_scenes_and_results_pickle_whole(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(gasbox.Scene("mixing", until="20 ps").to_toml(), encoding="utf-8")
    scene = gasbox.Scene(path)
    result, copy = gasbox.run(scene), pickle.loads(pickle.dumps(scene))
    path.unlink()
    assert timeless(gasbox.run(copy).summary) == timeless(result.summary)
    assert gasbox.run(gasbox.Scene(copy, seed=5), set={"seed": 9}).summary["seed"] == 9
    again = pickle.loads(pickle.dumps(result))
    assert again.summary == result.summary and np.array_equal(again.speeds[1].counts, result.speeds[1].counts)


VARY = {"box.packing": np.array([0.1, 0.3]), "atoms": [100, 200]}


def swept(executor=None):
    results = gasbox.sweep("fluid", VARY, repeats=2, until=8, executor=executor)
    return [(result.varied, timeless(result.summary)) for result in results]


def test_a_sweep_has_every_combination_and_seed():
    found = swept()
    expected = [(packing, atoms, seed) for seed in (1, 2) for atoms in (100, 200) for packing in (0.1, 0.3)]
    assert [(*varied.values(), summary["seed"]) for varied, summary in found] == expected
    assert [(round(summary["packing"], 9), summary["atoms"], summary["seed"]) for _, summary in found] == expected
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert swept(pool) == found
    with pytest.raises(ValueError, match="packing"):
        gasbox.sweep("fluid", {"box.packing": [0.1, 0.9]})
    with pytest.raises(RuntimeError) as caught:
        gasbox.sweep("piston", {"wall.0.to": ["0.9 nm", "9 nm"]}, atoms=30, until="20 ns")
    assert [result.varied for result in caught.value.results] == [{"wall.0.to": "9 nm"}]


def test_a_sweep_runs_on_a_dask_cluster_of_two_processes():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        assert swept(client.get_executor()) == swept()
        assert len(set(client.run(os.getpid).values()) - {os.getpid()}) == 2
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
        assert client.submit(gasbox.run, gasbox.Scene("helium", until="1 ns")).result().summary["atoms"] == 50


@pytest.mark.parametrize("name", ["helium", "equation_of_state"])
def test_the_examples_draw_what_they_say(root, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    found = runpy.run_path(str(root / "examples" / f"{name}.py"))
    found["plt"].close()
    assert np.asarray(Image.open(f"{name}.png").convert("L")).std() > 10
    # Errors come from 8 blocks at the least, and one such value in 2,000 is six of them off.
    assert all(abs(own["value"] - own["theory"]) < 6 * own["error"] for own in found.get("z") or [found["pressure"]])


def test_the_stubs_match_the_compiled_module(tmp_path):
    done = subprocess.run([sys.executable, "-m", "mypy.stubtest", "gasbox._core"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()
