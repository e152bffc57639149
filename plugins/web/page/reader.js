// Mirrors the UI in the document, for screen readers. A game's texts are only ever set as text.

const NAMED_BY_CONTENT = ["paragraph", "button", "option"];

export class Reader {
  #input;
  #elements = new Map();
  #game = document.getElementById("game");
  #field = document.getElementById("typing");

  constructor(input) {
    this.#input = input;
  }

  /** Takes the `Interface` of `report.rs`. */
  show({ nodes, toast, is_typing, chord_keys }) {
    const holdsFocus = document.hasFocus() && !document.activeElement?.closest("nav");
    const old = this.#elements;
    this.#elements = new Map();
    this.#arrange(document.getElementById("mirror"), nodes, old);

    const all = nodes.flatMap(withDescendants);
    setText(document.getElementById("speech"), all.map((node) => node.announcement).filter(Boolean).join("\n"));
    setText(document.getElementById("toast"), toast ?? "");

    const focused = all.find((node) => node.is_focused);
    this.#input.wantsTab = Boolean(focused);
    this.#input.chordKeys = chord_keys;
    this.#field.hidden = !is_typing;
    setAttributes(this.#field, { "aria-label": focused?.name, "aria-description": focused?.value });
    const target = is_typing ? this.#field : (this.#elements.get(focused?.id) ?? this.#game);
    if (holdsFocus && document.activeElement !== target) target.focus({ preventScroll: true });
  }

  // An element lasts as long as its node, so that a reader keeps its place.
  #arrange(parent, nodes, old) {
    const children = nodes.map((node) => this.#update(old.get(node.id) ?? document.createElement("div"), node, old));
    const wanted = new Set(children);
    [...parent.childNodes].filter((child) => !wanted.has(child)).forEach((child) => child.remove());
    children.forEach((child, index) => parent.children[index] === child || parent.insertBefore(child, parent.children[index] ?? null));
  }

  #update(element, node, old) {
    this.#elements.set(node.id, element);
    const isNamedByContent = NAMED_BY_CONTENT.includes(node.role);
    const [now, min, max] = node.range ?? [];
    setAttributes(element, {
      role: node.role,
      tabindex: -1,
      "aria-label": isNamedByContent ? null : node.name || null,
      "aria-modal": node.role === "dialog" || null,
      "aria-disabled": node.is_disabled || null,
      "aria-checked": node.role === "checkbox" ? node.is_on : null,
      "aria-selected": node.role === "option" ? node.is_on : null,
      "aria-valuenow": now,
      "aria-valuemin": min,
      "aria-valuemax": max,
    });
    if (node.children.length) this.#arrange(element, node.children, old);
    else setText(element, isNamedByContent ? node.name : (node.value ?? ""));
    return element;
  }
}

function withDescendants(node) {
  return [node, ...node.children.flatMap(withDescendants)];
}

function setText(element, text) {
  if (element.textContent !== text || element.children.length) element.textContent = text;
}

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined) element.removeAttribute(name);
    else if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
  }
}
