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
    document.getElementById("message").textContent = message;
    [main.hidden, canvas.hidden] = [false, true];
    if (extra) document.getElementById(extra).hidden = false;
  },
};

async function show(file) {
  if (file) window.gasbox.show(file.name, new Uint8Array(await file.slice(0, MOST_BYTES).arrayBuffer()));
  picker.value = "";
}

addEventListener("hashchange", () => location.reload());
if (!(await navigator.gpu?.requestAdapter())) {
  page.fail("This browser does not offer WebGPU, which gasbox computes and draws with.", "advice");
} else {
  try {
    const gasbox = await import("./gasbox.js");
    await gasbox.default();
    window.gasbox = await gasbox.Window.open(canvas, link, page);
    main.hidden = true;
    canvas.focus();
    picker.addEventListener("change", () => show(picker.files[0]));
    canvas.addEventListener("drop", (event) => show(event.dataTransfer.files[0]));
  } catch (error) {
    page.fail(`gasbox could not start: ${error.message ?? error}`, "home");
  }
}
