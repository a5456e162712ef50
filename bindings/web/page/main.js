// Starts the window, and does for it what only a page can: files, the address, and messages when it cannot draw.

const [canvas, main, picker] = ["canvas", "main", "input"].map((name) => document.querySelector(name));
// Scene files are refused past 16 MiB, so no more than that and a byte is read.
const MOST_BYTES = (16 << 20) + 1;
let link = location.hash.slice(1);
let shown;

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
      // Another scene is a step that Back can undo, unless the history is that of a page around this one.
      const isStep = shown !== undefined && shown !== title && window === top;
      history[isStep ? "pushState" : "replaceState"](null, "", `${location.pathname}#${fragment}`);
      link = location.hash.slice(1);
    }
    shown = title;
  },
  fail(message, extra) {
    // The first fault is the cause of any others.
    if (canvas.hidden) return;
    document.getElementById("message").textContent = message;
    [main.hidden, canvas.hidden, document.querySelector("progress").hidden] = [false, true, true];
    if (extra) document.getElementById(extra).hidden = false;
  },
};

// The program, with its progress shown as it comes.
async function download() {
  const [response, bar] = [await fetch("gasbox_bg.wasm"), document.querySelector("progress")];
  if (!response.ok) throw new Error(`its program could not be fetched (${response.status})`);
  // A length is that of the compressed file, if the host compresses it.
  const total = !response.headers.has("content-encoding") && Number(response.headers.get("content-length"));
  let bytes = 0;
  const count = (chunk, stream) => {
    bytes += chunk.length;
    document.getElementById("message").textContent = `Loading… ${(bytes / 1e6).toFixed(1)} MB`;
    if (total) bar.value = bytes / total;
    stream.enqueue(chunk);
  };
  return new Response(response.body.pipeThrough(new TransformStream({ transform: count }))).arrayBuffer();
}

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
const hasWebGpu = Boolean(await navigator.gpu?.requestAdapter());
if (!hasWebGpu && !document.createElement("canvas").getContext("webgl2")) {
  page.fail("This browser offers neither WebGPU nor WebGL 2, one of which gasbox needs to draw.", "advice");
} else {
  try {
    const gasbox = await import("./gasbox.js");
    await gasbox.default({ module_or_path: await download() });
    document.getElementById("message").textContent = "Starting… A first visit also tests the graphics card.";
    // Settings may also follow a question mark, among which a course's site may have put its own.
    const query = location.search.slice(1).split("&").filter((pair) => !/^(utm_\w+|fbclid|gclid)=/.test(pair));
    window.gasbox = await gasbox.Window.open(canvas, [...query, link].join("&"), hasWebGpu, page);
    main.hidden = !canvas.hidden;
    if (window === top) canvas.focus();
    picker.addEventListener("change", () => show(picker.files[0]));
    canvas.addEventListener("drop", (event) => show(event.dataTransfer.files[0]));
  } catch (error) {
    page.fail(`gasbox could not start: ${error.message ?? error}`, "home");
  }
}
