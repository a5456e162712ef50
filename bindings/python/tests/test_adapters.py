"""The adapter's check, and an adapter that is lost."""

import os
import shutil
import subprocess
import sys

import pytest

import gasbox


def test_the_check_passes_and_tells_what_it_found():
    verdict = gasbox.check()
    assert verdict["passed"] and any(verdict["adapter"] in line for line in gasbox.adapters())
    assert {finding["test"] for finding in verdict["findings"]} == {"cpu_engine", "serial_loop", "drift"}


@pytest.mark.skipif(sys.platform != "linux", reason="the driver that loses its device wraps lavapipe")
def test_a_lost_device_raises_runtime_error(root, tmp_path):
    source = root / "tests/drivers/losing.rs"
    subprocess.run(["rustc", "--edition=2024", "--crate-type=cdylib", source, "--out-dir", tmp_path], check=True)
    driver = shutil.copy(source.with_suffix(".json"), tmp_path)
    script = """
import gasbox
gas = gasbox.Simulation("fluid", engine="gpu")
open("lost", "w").close()
for _ in range(2):
    try:
        gas.advance(1)
    except RuntimeError as error:
        print(error)
"""
    env = {"VK_ICD_FILENAMES": driver, "VK_DRIVER_FILES": driver, "LOSE_AFTER": "lost", "LOSE_IN": "wait"}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | env, capture_output=True)
    assert (done.returncode, done.stdout.count(b"the device was lost"), b"panic" in done.stderr) == (0, 2, False)
