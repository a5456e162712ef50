"""The page that `scripts/web --build` makes, in a real headless Chromium on its software adapter."""

import functools
import gzip
import io
import json
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

FLAGS = ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"]
# Milliseconds. A software adapter takes a while to compile the shaders.
PATIENCE = 120_000
REAL = "fluid&set=gas.0.well_depth=1&set=gas.0.rotates=true&color=neighbours"
DISKS = "units='reduced'\nbox.size=[10,10]\nball=[{position=[5,5],velocity=[1,0],mass=1,radius=2}]"


@pytest.fixture(scope="module")
def site(root):
    # It is served from a subfolder, as a web host might.
    handler = functools.partial(SimpleHTTPRequestHandler, directory=root / "target")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/site/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture(scope="module")
def storage(browser, site):
    """What a browser remembers after its first visit: the verdict on its adapter, which is slow to get."""
    with browser.new_context(viewport={"width": 300, "height": 300}) as context:
        page = context.new_page()
        page.set_default_timeout(2 * PATIENCE)
        page.goto(site + "#engine=gpu&paused=true")
        read(page)
        return context.storage_state()


@pytest.fixture
def page(browser, storage):
    """A test fails if its page has logged an error or a warning."""
    with browser.new_context(viewport={"width": 1000, "height": 640}, has_touch=True, storage_state=storage) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        yield page
        assert not faults


def read(page, condition="true"):
    """Waits until `gas`, which is what the window has measured, meets a condition."""
    script = f"() => {{ const gas = JSON.parse(window.gasbox?.read() ?? 'null'); return gas && ({condition}) && gas }}"
    return page.wait_for_function(script, polling=100).json_value()


def vivid(page):
    """Which pixels in the middle of the picture have a strong colour, as only atoms do."""
    page.evaluate("new Promise(done => setTimeout(() => requestAnimationFrame(done), 500))")
    shot = page.screenshot(clip={"x": 280, "y": 110, "width": 380, "height": 440})
    pixels = np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)
    return np.ptp(pixels, axis=2) > 60


def test_it_draws_spheres_and_its_controls_change_the_run(page, site):
    page.goto(site + "#paused=true")
    start = read(page)
    assert start["atoms"] == 50 and start["time"] == 0 and "GPU engine" in start["running_on"]
    assert 0.005 < vivid(page).mean() < 0.2
    page.keyboard.press("h")
    assert read(page, "gas.temperature > 300")["temperature"] == pytest.approx(1.25 * 298)
    page.keyboard.press("Space")
    read(page, "gas.time > 1e-12")


def test_its_pressure_is_the_native_one(page, site, cli):
    # A small page leaves more of the software adapter's time to the gas.
    page.set_viewport_size({"width": 300, "height": 300})
    page.goto(site + "#scene=fluid&time_speed=100&plots=")
    gas = read(page, "gas.pair_collisions > 30000")
    native = cli("run", "fluid", "--until", gas["time"])["pressure"]
    # The two runs are equally long, and so equally uncertain.
    assert "GPU engine" in gas["running_on"] and native["error"] < 0.005 * native["value"]
    assert abs(gas["pressure"] - native["value"]) < 4 * 2**0.5 * native["error"]


@pytest.mark.parametrize("scene", ["piston", "mixing", "atmosphere", "brownian", "breakout", "fluid&atoms=3e4", REAL])
def test_the_browser_accepts_every_variant_of_the_shaders(page, site, scene):
    page.goto(f"{site}#scene={scene}&plots=speeds,density_profile")
    read(page, f"gas.time > {read(page, 'gas.time > 0')['time']}")


def test_the_link_holds_the_scene_and_its_settings(page, site):
    page.goto(f"{site}#scene=piston&atoms=200&set={quote('gas.0.temperature=77 K')}&set=wall.0.side=y+&paused=true")
    before = read(page)
    assert before["atoms"] == 200 and before["temperature"] == pytest.approx(77)
    page.keyboard.press("d")
    page.wait_for_function("location.hash.includes('theme=light')", polling=100)
    page.reload()
    assert read(page) == before
    assert np.asarray(Image.open(io.BytesIO(page.screenshot()))).mean() > 200


def test_a_file_is_opened_saved_and_put_into_the_link(page, site):
    page.goto(site + "#engine=cpu&paused=true")
    read(page)
    text = f"title='<b>Mine</b> & 100%+'\n{DISKS}".encode()
    page.set_input_files("input[type=file]", {"name": "mine.toml", "mimeType": "text/plain", "buffer": text})
    page.wait_for_function("location.hash.startsWith('#text=')", polling=100)
    page.reload()
    assert read(page)["title"] == "<b>Mine</b> & 100%+"
    with page.expect_download() as saved:
        page.keyboard.press("Control+s")
    assert "radius = 2" in saved.value.path().read_text()


def test_two_fingers_zoom_and_a_tap_presses_a_button(page, site):
    page.goto(f"{site}#text={quote(DISKS)}&paused=true&plots=")
    read(page)
    before, touch = vivid(page).sum(), page.context.new_cdp_session(page)
    for kind, gap in [("touchStart", 100), ("touchMove", 90), ("touchMove", 70), ("touchMove", 50), ("touchEnd", 0)]:
        fingers = [{"x": 600 + side * gap, "y": 150} for side in (-1, 1) if gap]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        vivid(page)
    assert 0 < vivid(page).sum() < 0.6 * before
    page.touchscreen.tap(42, 620)
    read(page, "gas.time > 0")


def test_a_bad_link_is_explained_as_text(page, site):
    page.goto(site + "#scene=" + quote("<img src=x>"))
    expect(page.get_by_role("status")).to_contain_text("<img src=x>", timeout=PATIENCE)


@pytest.mark.parametrize("scene", ["helium&engine=gpu", "fluid&color=order", "charles", "fluid&atoms=6e4"])
def test_without_webgpu_the_lesson_runs_on_the_cpu_and_is_drawn(page, site, scene):
    page.add_init_script("delete Navigator.prototype.gpu")
    page.goto(f"{site}#scene={scene}")
    assert "no WebGPU" in read(page, "gas.time > 0")["running_on"]
    page.keyboard.press("Space")
    assert vivid(page).mean() > 0.003


def test_with_no_graphics_at_all_it_says_what_to_do(page, site):
    page.add_init_script("delete Navigator.prototype.gpu; HTMLCanvasElement.prototype.getContext = () => null")
    page.goto(site)
    expect(page.get_by_role("status")).to_contain_text("neither WebGPU nor WebGL")
    expect(page.get_by_text("hardware acceleration")).to_be_visible()


def test_a_query_chooses_the_scene_and_back_returns_to_it(page, site):
    page.goto(site + "?scene=piston&engine=cpu&paused=true&utm_source=course")
    assert read(page)["title"] == "Adiabatic compression"
    page.wait_for_function("location.hash.includes('piston')", polling=100)
    text = f"title='Mine'\n{DISKS}".encode()
    page.set_input_files("input[type=file]", {"name": "mine.toml", "mimeType": "text/plain", "buffer": text})
    page.wait_for_function("location.hash.startsWith('#text=')", polling=100)
    page.go_back()
    read(page, "gas.title == 'Adiabatic compression'")


def test_it_runs_in_a_frame_of_a_course_page_on_a_phone(page, site):
    page.add_init_script("delete Navigator.prototype.gpu")
    page.set_viewport_size({"width": 380, "height": 700})
    course = f"<link rel=icon href=data:,><body style='margin:0'><iframe src='{site}#paused=true' width=376 height=690>"
    page.route(site + "course", lambda route: route.fulfill(content_type="text/html", body=course + "</iframe>"))
    page.goto(site + "course")
    frame = page.frames[1]
    read(frame)
    vivid(page)
    page.touchscreen.tap(40, 668)
    read(frame, "gas.time > 0")


def test_it_is_under_4_mb_compressed(root):
    sizes = {path.name: len(gzip.compress(path.read_bytes())) for path in (root / "target/site").iterdir()}
    assert 1e6 < sum(sizes.values()) < 4e6, json.dumps(sizes)


def test_an_internal_error_of_the_gpu_is_a_message(page, site):
    page.add_init_script("""
        const { requestDevice } = GPUAdapter.prototype;
        GPUAdapter.prototype.requestDevice = async function (...given) {
            return window.device = await requestDevice.apply(this, given);
        };""")
    page.goto(site + "#engine=cpu&paused=true")
    read(page)
    error = "{ error: new GPUInternalError('out of registers') }"
    page.evaluate(f"device.dispatchEvent(new GPUUncapturedErrorEvent('uncapturederror', {error}))")
    expect(page.get_by_role("status")).to_contain_text("the GPU failed (out of registers)")
