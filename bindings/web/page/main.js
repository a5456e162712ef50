// Starts the window, and does for it what only a page can: files, the address, and messages when it cannot draw.

const [canvas, main, picker] = ["canvas", "main", "input"].map((name) => document.querySelector(name));
// Scene files are refused past 16 MiB, so no more than that and a byte is read.
const MOST_BYTES = (16 << 20) + 1;
let link = location.hash.slice(1);

const page = {
  chooseScene: () => picker.click(),
  download(name, bytes) {
    const href = URL.createObjectURL(new Blob([bytes]));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },
  setLink(fragment, title) {
    document.title = `gasbox: ${title}`;
    // An address that the user has just changed is about to be loaded.
    if (fragment !== link && location.hash.slice(1) === link) {
      history.replaceState(null, "", `#${fragment}`);
      link = location.hash.slice(1);
    }
  },
  fail(message, extra) {
    // The first fault is the cause of any others.
    if (canvas.hidden) return;
    document.getElementById("message").textContent = message;
    [main.hidden, canvas.hidden] = [false, true];
    if (extra) document.getElementById(extra).hidden = false;
  },
};

async function show(file) {
  if (file) window.gasbox.show(file.name, new Uint8Array(await file.slice(0, MOST_BYTES).arrayBuffer()));
  picker.value = "";
}

// A panic or an error that the window cannot catch stops it for good, so the page must speak for it.
const stop = (why) => page.fail(`gasbox has stopped: ${why?.message ?? why}. Load the page again.`);
addEventListener("error", (event) => stop(event.error ?? event.message));
addEventListener("unhandledrejection", (event) => stop(event.reason));
// wgpu panics on a GPUInternalError, and its message would be lost.
if (navigator.gpu) {
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    const device = await requestDevice.call(this, descriptor);
    device.addEventListener("uncapturederror", (event) => {
      if (!(event.error instanceof GPUInternalError)) return;
      event.stopImmediatePropagation();
      stop(`the GPU failed (${event.error.message})`);
      device.destroy();
    });
    return device;
  };
}

addEventListener("hashchange", () => location.reload());
if (!(await navigator.gpu?.requestAdapter())) {
  page.fail("This browser does not offer WebGPU, which gasbox computes and draws with.", "advice");
} else {
  try {
    const gasbox = await import("./gasbox.js");
    await gasbox.default();
    window.gasbox = await gasbox.Window.open(canvas, link, page);
    main.hidden = !canvas.hidden;
    canvas.focus();
    picker.addEventListener("change", () => show(picker.files[0]));
    canvas.addEventListener("drop", (event) => show(event.dataTransfer.files[0]));
  } catch (error) {
    page.fail(`gasbox could not start: ${error.message ?? error}`, "home");
  }
}
