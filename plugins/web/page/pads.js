// Reads gamepads, by the layout that the Gamepad specification calls standard.

const BUTTONS = [
  "South", "East", "West", "North", "LeftTrigger", "RightTrigger", "LeftTrigger2", "RightTrigger2",
  "Select", "Start", "LeftThumb", "RightThumb", "DPadUp", "DPadDown", "DPadLeft", "DPadRight", "Mode",
];
/** Each with its sign, since the game's y is up. */
const AXES = [["LeftStickX", 1], ["LeftStickY", -1], ["RightStickX", 1], ["RightStickY", -1]];

export class Pads {
  #input;
  /** For each slot, the last value of each control by its name. */
  #known = new Map();

  constructor(input) {
    this.#input = input;
  }

  poll() {
    const pads = connected();
    for (const slot of this.#known.keys()) {
      if (pads.some((pad) => pad.index === slot)) continue;
      this.#known.delete(slot);
      this.#input.send({ PadLost: slot });
    }
    for (const pad of pads) {
      if (!this.#known.has(pad.index)) this.#input.send({ PadVendor: [pad.index, vendor(pad)] });
      const known = this.#known.get(pad.index) ?? {};
      this.#known.set(pad.index, known);
      const note = (kind, name, value) => {
        if (value !== (known[name] ?? 0)) this.#input.send({ [kind]: [pad.index, name, value] });
        known[name] = value;
      };
      BUTTONS.forEach((name, index) => note("PadButton", name, pad.buttons[index]?.value ?? 0));
      AXES.forEach(([name, sign], index) => note("PadAxis", name, sign * (pad.axes[index] || 0)));
    }
  }
}

/** Chromium has "Vendor: 054c" in a pad's ID, and Firefox begins it with "054c-". */
function vendor(pad) {
  return parseInt(/(?:Vendor: |^(?=[0-9a-f]+-))([0-9a-f]{1,4})/i.exec(pad.id ?? "")?.[1] ?? "0", 16);
}

/** A frame that may not use pads throws. */
function connected() {
  try {
    return [...navigator.getGamepads()].filter((pad) => pad?.connected);
  } catch {
    return [];
  }
}
