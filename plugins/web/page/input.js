// Collects the keyboard, the mouse and touches as the events of `events.rs`.

const MOUSE_BUTTONS = ["Left", "Middle", "Right", "Back", "Forward"];
const TOUCH_KINDS = { pointerdown: "Down", pointermove: "Move", pointerup: "Up", pointercancel: "Cancel" };
const PIXELS_PER_ROW = 32;

export class Input {
  #events = [];
  /** The ID of the pointer in each slot. */
  #fingers = [];
  #field = document.getElementById("typing");
  /** Whether the game's UI has a use for Tab. Otherwise that key leaves the game. */
  wantsTab = false;
  /** The codes of the keys that the game uses in chords. Other shortcuts are left to the browser. */
  chordKeys = [];

  constructor(display) {
    for (const type of ["keydown", "keyup"]) addEventListener(type, (event) => this.#key(event, display));
    this.#listenToText();
    this.#listenToPointers(display);
    display.watchRoom((size) => this.send({ Room: size }));
    const noteFocus = (hasFocus) => this.send({ Focus: hasFocus });
    addEventListener("blur", () => noteFocus(false));
    addEventListener("focus", () => noteFocus(true));
    document.addEventListener("visibilitychange", () => noteFocus(!document.hidden));
  }

  send(event) {
    this.#events.push(event);
  }

  /** The events since the last call, as JSON. */
  take() {
    return JSON.stringify(this.#events.splice(0));
  }

  #text(kind, text) {
    this.send({ [kind]: text.replace(/\p{Surrogate}/gu, "\ufffd") });
  }

  #key(event, display) {
    const { code, key = "", ctrlKey, metaKey, altKey, shiftKey } = event;
    const isDown = event.type === "keydown";
    if (isDown && (event.isComposing || event.target.closest?.("nav, #cover"))) return;
    if (isDown && key === "F11" && document.fullscreenEnabled) {
      event.preventDefault();
      return display.toggleFullscreen();
    }
    const isCharacter = [...key].length === 1;
    // Control with Alt types characters on some keyboards.
    const isShortcut = isCharacter && (metaKey || (ctrlKey && !altKey));
    if (isDown && key === "Tab" && !this.wantsTab) return;
    if (!event.repeat) this.send({ Key: [code, key, isDown] });
    // macOS reports no release of a key that was pressed with Command.
    if (isDown && isCharacter && metaKey) this.send({ Key: [code, key, false] });
    if (isShortcut && event.target !== this.#field && this.chordKeys.includes(code)) event.preventDefault();
    if (!isDown || isShortcut) return;
    this.send({ Edit: [key, shiftKey, ctrlKey] });
    // The field gives its text itself, which suits dead keys and input methods.
    if (event.target === this.#field && (isCharacter || ["Dead", "Process", "Unidentified"].includes(key))) return;
    if (isCharacter) this.#text("Text", key);
    if (!/^F\d+$/.test(key) && !altKey && !metaKey) event.preventDefault();
  }

  #listenToText() {
    const field = this.#field;
    const commit = () => {
      this.#text("Text", field.value);
      field.value = "";
    };
    field.addEventListener("input", (event) => event.isComposing || commit());
    field.addEventListener("compositionupdate", (event) => this.#text("Composing", event.data));
    field.addEventListener("compositionend", () => (this.#text("Composing", ""), commit()));
  }

  #listenToPointers(display) {
    const game = document.getElementById("game");
    for (const [type, kind] of Object.entries(TOUCH_KINDS)) {
      game.addEventListener(type, (event) => {
        if (kind === "Down") game.setPointerCapture(event.pointerId);
        if (event.pointerType === "touch") this.#touch(event.pointerId, kind, display.locate(event));
        else this.#mouse(event, display.locate(event));
      });
    }
    game.addEventListener("pointerleave", (event) => event.pointerType === "touch" || this.send({ Pointer: null }));
    game.addEventListener("contextmenu", (event) => event.preventDefault());
    // A phone opens its keyboard only for a focus that comes from a tap.
    game.addEventListener("click", () => this.#field.hidden || this.#field.focus());
    const turnWheel = (event) => {
      if (event.ctrlKey) return;
      const rows = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 / PIXELS_PER_ROW : 1;
      this.send({ Wheel: [event.deltaX * rows, event.deltaY * rows] });
      event.preventDefault();
    };
    game.addEventListener("wheel", turnWheel, { passive: false });
  }

  // A second button that goes down or up comes as a move.
  #mouse({ button, buttons }, at) {
    this.send({ Pointer: at });
    const bit = [1, 4, 2, 8, 16][button];
    if (bit) this.send({ Mouse: [MOUSE_BUTTONS[button], Boolean(buttons & bit)] });
    document.body.classList.add("pointing");
    clearTimeout(this.restTimer);
    this.restTimer = setTimeout(() => document.body.classList.remove("pointing"), 1500);
  }

  #touch(id, kind, at) {
    const free = this.#fingers.indexOf(null);
    const slot = kind !== "Down" ? this.#fingers.indexOf(id) : free < 0 ? this.#fingers.length : free;
    if (slot < 0) return;
    this.#fingers[slot] = kind === "Down" || kind === "Move" ? id : null;
    this.send({ Touch: [slot, kind, at] });
  }
}
