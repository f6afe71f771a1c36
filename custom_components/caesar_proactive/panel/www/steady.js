// A button marked `data-steady` that has just moved ignores the pointer for a moment:
// that click was meant for something else.

const STEADY_MS = 800;
const timers = new WeakMap();

const place = (button) => JSON.stringify(button.getBoundingClientRect());

/** Make a change to the page, and see which of those buttons it has moved. */
export function steadily(root, change) {
  const buttons = () => [...root.querySelectorAll("[data-steady]")];
  const before = new Map(buttons().map((button) => [button, place(button)]));
  change();
  for (const button of before.size ? buttons() : []) {
    if (before.get(button) !== place(button)) hold(button);
  }
}

/** Whether a click is to be ignored. A key goes to the focus, wherever that has moved. */
export const isMisplaced = ({ currentTarget, detail }) => detail > 0 && timers.has(currentTarget);

function hold(button) {
  const release = () => {
    timers.delete(button);
    if (!button.hasAttribute("data-busy")) button.removeAttribute("aria-disabled");
  };
  clearTimeout(timers.get(button));
  timers.set(button, setTimeout(release, STEADY_MS));
  button.setAttribute("aria-disabled", "true");
}
