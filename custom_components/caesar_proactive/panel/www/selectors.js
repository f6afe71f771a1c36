// Home Assistant's own form elements, and how our keys go in and out of them.

import { padTriggerRow } from "./frontend.js";
import { alert } from "./parts.js";
import { html, keyed } from "./vendor/lit.js";
import { knows, t } from "./words.js";

// An element that is handed the same schema again keeps its state.
const kept = new Map();
function stable(value) {
  const key = JSON.stringify(value);
  if (!kept.has(key)) kept.set(key, value);
  return kept.get(key);
}

const computeLabel = ({ name }) => t(`field_${name}`);
const computeHelper = ({ name }) => (knows(`help_${name}`) ? t(`help_${name}`) : undefined);

/** One field, with its mistake beside it. */
export function field(panel, { name, key = name, selector, value, change, error, required }) {
  // A focused field also reports a change while it is being removed, in the middle of a render.
  const changed = ({ currentTarget, detail }) =>
    queueMicrotask(() => currentTarget.isConnected && change(detail.value[name]));
  const made = html`
    <div class="field" tabindex="-1" data-key=${key}>
      <ha-form
        .hass=${panel.hass}
        .schema=${stable([{ name, selector, required }])}
        .data=${{ [name]: value }}
        .computeLabel=${computeLabel}
        .computeHelper=${computeHelper}
        @value-changed=${changed}
        @click=${{ handleEvent: padTriggerRow, capture: true }}
        @focusin=${padTriggerRow}
      ></ha-form>
      ${alert(error)}
    </div>`;
  return keyed(key, made);
}

export const pair = (...fields) => html`<div class="pair">${fields}</div>`;

export const list = (value) => [value ?? []].flat();

export const choice = (options, more) => ({
  select: {
    mode: "dropdown",
    options: options.map(([value, label]) => ({ value, label })),
    ...more,
  },
});

// Each has a selector, and may say how a value is shown and how it is read back.
export const TEXT = { selector: { text: {} } };
export const LINES = { selector: { text: { multiline: true } } };
export const NUMBER = { selector: { number: { mode: "box", step: "any" } } };
export const FLAG = { selector: { boolean: {} }, read: (on) => on || undefined };
export const SECONDS = {
  selector: { duration: {} },
  show: (n = 0) => ({
    hours: Math.floor(n / 3600),
    minutes: Math.floor(n / 60) % 60,
    seconds: n % 60,
  }),
  read: ({ hours = 0, minutes = 0, seconds = 0 } = {}) =>
    hours * 3600 + minutes * 60 + seconds || undefined,
};
export const many = (selector) => ({
  selector,
  show: list,
  read: (values) => (values?.length === 1 ? values[0] : values),
});
