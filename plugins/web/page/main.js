// Loads the game, and runs its frames.

import { Display } from "./display.js";
import { Input } from "./input.js";
import { Pads } from "./pads.js";
import init from "./player.js";
import { Reader } from "./reader.js";
import { Speaker } from "./sound.js";
import { TouchControls } from "./touch.js";

const element = (id) => document.getElementById(id);
const own = (name) => new URL(name, import.meta.url);
const folder = new URL(".", location.href);
/** How long verifying may keep the page from answering, in milliseconds. */
const SLICE = 50;

let hasEnded = false;

/** Covers the game with a message, and with links to files that the player can keep. */
function end(message, files = {}) {
  if (hasEnded) return;
  hasEnded = true;
  element("cover").hidden = false;
  element("progress").hidden = true;
  element("message").textContent = message;
  for (const [name, contents] of Object.entries(files)) {
    if (!contents) continue;
    const href = URL.createObjectURL(new Blob([contents]));
    element("offers").append(Object.assign(document.createElement("a"), { href, download: name, textContent: `Save ${name}` }));
  }
  const again = Object.assign(document.createElement("button"), { textContent: "Start again", onclick: () => location.reload() });
  element("offers").append(again);
  again.focus();
}

function fail(message, recording) {
  console.error(message);
  end(message, recording ? { "crash.log": message, "crash.replay": recording } : {});
}

function notify(message) {
  Object.assign(element("notice"), { textContent: message, hidden: false });
  clearTimeout(notify.timer);
  notify.timer = setTimeout(() => (element("notice").hidden = true), 10_000);
}

/** Uses the browser's storage. A failure is shown, and is thrown as a text for the game to report. */
function stored(use) {
  try {
    return use(localStorage);
  } catch (error) {
    const cause = error.name === "QuotaExceededError" ? "the browser's storage is full" : "the browser refuses its storage to this page";
    notify(`Nothing can be saved, since ${cause}.`);
    throw cause;
  }
}

async function download(url) {
  const response = await fetch(url).catch(() => ({ status: "no connection" }));
  if (!response.ok) throw new Error(`${url.pathname} cannot be fetched (${response.status})`);
  const chunks = [];
  const reader = response.body.getReader();
  for (let read; !(read = await reader.read()).done; ) {
    chunks.push(read.value);
    element("progress").value += read.value.length;
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

function recordingUrl() {
  const name = new URLSearchParams(location.search).get("replay");
  if (!name) return null;
  const url = new URL(name, folder);
  if (!url.href.startsWith(folder.href)) throw new Error("a recording must be in the page's own folder");
  return url;
}

function play(player, display, isVerifying) {
  const input = new Input(display);
  const [pads, touch, reader] = [new Pads(input), new TouchControls(input), new Reader(input)];
  const speaker = new Speaker((path) => player.file(path));
  let font;

  function draw() {
    const report = JSON.parse(player.draw());
    report.cues.forEach((cue) => speaker.play(cue));
    if (report.interface) {
      display.setWholeScale(report.interface.whole_scale);
      touch.offer(report.interface.actions);
      reader.show(report.interface);
    }
    if (report.lacks_glyphs) {
      font ??= download(own("font.bin")).then((table) => (player.add_glyphs(table), draw()), console.warn);
    }
    if (report.has_quit && !isVerifying) end("The game has ended.");
  }

  let last;
  function frame(now) {
    if (hasEnded) return speaker.close();
    requestAnimationFrame(frame);
    if (document.hidden) return;
    pads.poll();
    player.send(input.take());
    player.advance((now - (last ?? now)) / 1000);
    last = now;
    draw();
  }

  // Unlike a timer, a message comes at once, and in a hidden tab too.
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    let isDone = false;
    const start = performance.now();
    while (!isDone && performance.now() < start + SLICE) isDone = player.verify_some();
    performance.measure("verify", { start });
    draw();
    if (!isDone) return port2.postMessage(null);
    const { verified, tick, error } = glyphstage.state();
    notify(verified === true ? `All ${tick} ticks of the recording match.` : `The recording is not verified: ${error}.`);
  };

  document.addEventListener("visibilitychange", () => (last = undefined));
  globalThis.glyphstage = { state: () => JSON.parse(player.state()) };
  element("cover").hidden = true;
  if (isVerifying) port2.postMessage(null);
  else requestAnimationFrame(frame);
}

async function start() {
  const replay = recordingUrl();
  const urls = [own("player_bg.wasm"), new URL(document.body.dataset.game, folder), own("first-glyphs.bin"), replay];
  const [program, bundle, glyphs, recording] = await Promise.all(urls.map((url) => url && download(url)));
  const display = new Display();
  let player;
  // `host.rs` declares these.
  globalThis.glyphstageHost = {
    bundle: () => bundle,
    recording: () => recording,
    folder: () => folder.pathname,
    languages: () => [...navigator.languages],
    seed: () => crypto.getRandomValues(new Uint32Array(1))[0],
    fail,
    play: (given) => (player = given),
    show: (pixels, width, height) => display.show(pixels, width, height),
    read: (key) => stored((storage) => storage.getItem(key)),
    write: (key, text) => stored((storage) => (text === undefined ? storage.removeItem(key) : storage.setItem(key, text))),
    keys: () => stored(Object.keys),
  };
  await init({ module_or_path: program });
  if (!player) throw new Error("its `main` does not call `glyphstage::run`");
  player.add_glyphs(glyphs);
  play(player, display, Boolean(recording));
}

addEventListener("error", (event) => event.filename?.startsWith(folder.href) && fail(`The game has crashed: ${event.message}`));
start().catch((error) => fail(`The game cannot start: ${error.message ?? error}`));
