// The fields of what needs no model: the alert, its buttons, and the trigger's own actions.

import { actions, button, muted } from "./parts.js";
import { choice, FLAG, field, LINES, list, TEXT } from "./selectors.js";
import { html, when } from "./vendor/lit.js";
import { t } from "./words.js";

const MAX_BUTTONS = 2;
const ACTION = { action: {} };
const PRIORITY = { selector: { number: { mode: "box", min: 1, max: 5 } } };
const MORE = ["title", "priority", "send", "clear", "recovered"].map((key) => `alert.${key}`);

export const ownActions = (f) =>
  f.group("actions", ["actions"], () => [
    muted(t("ui_actions_help")),
    f.field("actions", { selector: ACTION, show: list }),
  ]);

/** Emptying the message leaves the rest of the alert, in sight, until it is removed too. */
export function alertFields(f) {
  const hasAlert = f.trigger.alert instanceof Object;
  const isOff = f.trigger.alert === false;
  const off = {
    selector: FLAG.selector,
    show: () => isOff,
    read: (on) => (on ? false : undefined),
  };
  return [
    when(!isOff, () => f.field("alert.message", LINES)),
    when(!hasAlert, () => f.field("alert", off, { name: "no_alert" })),
    when(hasAlert, () => [
      f.group("buttons", ["alert.buttons"], () => buttons(f)),
      f.group("alert", MORE, () => more(f)),
    ]),
  ];
}

function more(f) {
  const sends = ["first", "unless_told", "on_failure"].map((one) => [one, t(`ui_send_${one}`)]);
  const send = {
    selector: choice(sends),
    show: (value) => value ?? "first",
    read: (value) => (value === "first" ? undefined : value),
  };
  return [
    f.field("alert.title", TEXT),
    f.field("alert.priority", PRIORITY),
    when(f.trigger.prompt || f.trigger.alert.send, () =>
      f.field("alert.send", send, { required: true }),
    ),
    f.field("alert.clear", FLAG),
    f.field("alert.recovered", TEXT),
    actions(button(t("ui_remove_alert"), () => f.write(["alert"], undefined))),
  ];
}

// Home Assistant's editor knows a row by its object, and folds away a row that is a new one.
const rows = new WeakMap();

function rowsOf(one) {
  if (!rows.has(one)) {
    const { title: _, ...call } = one;
    rows.set(one, call.sequence ?? (Object.keys(call).length ? [call] : []));
  }
  return rows.get(one);
}

/** More than one row is kept as a sequence, which the check refuses, so none is lost unseen. */
function buttonOf(title, calls = []) {
  const made = { ...(title && { title }), ...(calls.length > 1 ? { sequence: calls } : calls[0]) };
  rows.set(made, calls);
  return made;
}

function buttons(f) {
  const all = list(f.trigger.alert.buttons).map((one) => (one instanceof Object ? one : {}));
  const write = (changed) => f.write(["alert", "buttons"], changed);
  const row = (one, at) => {
    const calls = rowsOf(one);
    const tooMany = calls.length > 1 && t("ui_one_action");
    const titleError = f.error(["alert", "buttons", at, "title"]);
    const callError = f.error(["alert", "buttons", at]);
    const fields = [
      field(f.panel, {
        name: "button_title",
        selector: TEXT.selector,
        required: true,
        value: one.title,
        change: (title) => write(all.with(at, buttonOf(title, calls))),
        error: titleError,
      }),
      field(f.panel, {
        name: "button_action",
        selector: ACTION,
        value: calls,
        change: (changed) => write(all.with(at, buttonOf(one.title, changed))),
        error: tooMany || callError,
      }),
      actions(button(t("ui_remove_button"), () => write(all.toSpliced(at, 1)))),
    ];
    return html`<div class="call">${fields}</div>`;
  };
  return [
    muted(t("ui_buttons_help")),
    all.map(row),
    when(all.length < MAX_BUTTONS, () =>
      actions(button(t("ui_add_button"), () => write([...all, {}]))),
    ),
  ];
}
