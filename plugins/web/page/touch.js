// Controls on the screen for the game's actions: a stick for its directions, and a button for each other.

const DEAD_ZONE = 0.25;
/** An axis is pushed once the stick is within 67.5° of it, which gives eight directions. */
const SECTOR = Math.cos((67.5 * Math.PI) / 180);

export class TouchControls {
  #input;
  #offered = "";
  #steered = [];

  constructor(input) {
    this.#input = input;
    const show = (isShown) => {
      document.getElementById("controls").hidden = !isShown;
      document.body.classList.toggle("touch", isShown);
    };
    show(matchMedia("(pointer: coarse)").matches);
    addEventListener("touchend", () => show(true));
    const stick = document.getElementById("stick");
    whileHeld(stick, (event) => this.#steer(stick, event));
  }

  /** Takes each action's name and kind. */
  offer(actions) {
    if (String(actions) === this.#offered) return;
    this.#offered = String(actions);
    const sticks = actions.filter(([, kind]) => kind === "Axis2d").map(([name]) => name);
    const own = sticks.filter((name) => name !== "navigate");
    this.#steered = sticks.filter((name) => name === "navigate" || name === (own.includes("move") ? "move" : own[0]));
    const ways = { Button: { "": [1, 0] }, Axis: { " −": [-1, 0], " +": [1, 0] }, Axis2d: { " ←": [-1, 0], " →": [1, 0], " ↑": [0, 1], " ↓": [0, -1] } };
    const others = actions.filter(([name]) => !this.#steered.includes(name));
    const buttons = others.flatMap(([name, kind]) => Object.entries(ways[kind] ?? {}).map(([sign, value]) => this.#button(name, sign, value)));
    document.getElementById("buttons").replaceChildren(...buttons);
  }

  #button(action, sign, value) {
    const button = Object.assign(document.createElement("button"), { type: "button", tabIndex: -1, textContent: action.replace(/[_/]/g, " ") + sign });
    const set = (isHeld) => {
      button.classList.toggle("held", isHeld);
      this.#input.send({ Action: [action, isHeld ? value : [0, 0]] });
    };
    whileHeld(button, (event) => event?.type === "pointermove" || set(Boolean(event)));
    // A screen reader's press comes as a click with no pointer.
    button.onclick = (event) => event.detail === 0 && !event.pointerType && [true, false].forEach(set);
    return button;
  }

  #steer(stick, event) {
    const { left, top, width } = stick.getBoundingClientRect();
    const offset = event ? [event.clientX - left, event.clientY - top].map((it) => (2 * it) / width - 1) : [0, 0];
    const length = Math.hypot(...offset);
    const [x, y] = offset.map((it) => (length > DEAD_ZONE && Math.abs(it) > SECTOR * length ? Math.sign(it) : 0));
    document.getElementById("knob").style.translate = `${x * 28}px ${y * 28}px`;
    for (const action of this.#steered) this.#input.send({ Action: [action, [x, -y]] });
  }
}

/** Calls `act` with each event of a pointer that holds an element, and with nothing when it lets go. */
function whileHeld(element, act) {
  element.onpointerdown = (event) => {
    event.preventDefault();
    element.setPointerCapture(event.pointerId);
    act(event);
  };
  element.onpointermove = (event) => element.hasPointerCapture(event.pointerId) && act(event);
  element.onlostpointercapture = () => act();
  element.oncontextmenu = (event) => event.preventDefault();
}
