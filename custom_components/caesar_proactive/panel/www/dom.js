// Building and updating elements. Strings become text nodes, so no markup is ever parsed.

/** Make an element from "tag.class", its attributes, `onhandlers` and `.properties`, and children. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat(Infinity).filter(present));
  const own = {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on") || name.startsWith(".")) own[name.replace(".", "")] = value;
    else if (present(value)) element.setAttribute(name, value);
  }
  properties.set(element, own);
  return Object.assign(element, own);
}

const properties = new WeakMap();

/** Make `live` equal `fresh`, keeping its nodes, and with them focus, typing and selection. */
export function patch(live, fresh) {
  if (live.nodeType === Node.TEXT_NODE) {
    if (live.data !== fresh.data) live.data = fresh.data;
    return;
  }
  for (const [name, value] of Object.entries(properties.get(fresh))) {
    if (live[name] !== value) live[name] = value;
  }
  // Home Assistant's elements look after their own attributes and children.
  if (live.localName.includes("-")) return;
  for (const name of new Set([...live.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    // Whether a <details> is open is the user's business.
    if (name === "open" || value === live.getAttribute(name)) continue;
    if (value === null) live.removeAttribute(name);
    else live.setAttribute(name, value);
  }
  patchChildren(live, [...fresh.childNodes]);
}

function patchChildren(parent, wanted) {
  const spare = new Map();
  for (const node of parent.childNodes) {
    spare.set(identity(node), [...(spare.get(identity(node)) ?? []), node]);
  }
  const nodes = wanted.map((fresh) => {
    const kept = spare.get(identity(fresh))?.shift();
    if (kept) patch(kept, fresh);
    return kept ?? fresh;
  });
  // Removing first means that a kept node is not moved, which would blur it.
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

const identity = (node) => `${node.nodeName}.${node.className} ${node.dataset?.key}`;
const present = (value) => value !== null && value !== undefined && value !== false;

const STEADY_MS = 800;
const movedAt = new WeakMap();

/**
 * Make a change, after which a button marked `data-steady` that is no longer where it was
 * ignores the pointer for a moment: that click was meant for something else.
 * Calls `again` when the moment is over.
 */
export function steadily(root, change, again) {
  const buttons = () => [...root.querySelectorAll("[data-steady]")];
  const place = (button) => JSON.stringify(button.getBoundingClientRect());
  const before = new Map(buttons().map((button) => [button, place(button)]));
  change();
  for (const button of buttons()) {
    if (before.size && before.get(button) !== place(button)) {
      movedAt.set(button, performance.now());
      setTimeout(again, STEADY_MS + 10);
    }
    if (performance.now() - movedAt.get(button) < STEADY_MS) {
      const { onclick } = button;
      button.setAttribute("aria-disabled", "true");
      // A key goes to the focus, wherever that has moved.
      button.onclick = (event) => event.detail || onclick?.(event);
    }
  }
}

/** Copy text. `navigator.clipboard` is missing on plain http, which many homes use. */
export function copy(text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  // Safari copies only when something is selected.
  const carrier = h("span", {}, text);
  document.body.append(carrier);
  getSelection().selectAllChildren(carrier);
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  carrier.remove();
  return copied;
}
