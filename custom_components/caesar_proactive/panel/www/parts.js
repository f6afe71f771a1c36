// Pieces that several pages show.

import { copy, h } from "./dom.js";
import { knows, t } from "./words.js";

export const DOMAIN = "caesar_proactive";
export const ROOT = "/caesar-proactive";
export const SETTINGS = `/config/integrations/integration/${DOMAIN}`;

export const badge = (code) => h("span.badge", { "data-code": code }, t(`status_${code}`));

export const alert = (...words) => h("div.alert", { role: "alert" }, words);

export const doubt = (...words) => h("div.alert.doubt", { role: "note" }, words);

export const empty = (title, ...help) =>
  h("div.card.empty", {}, h("h2", {}, title), h("p", {}, help));

export const section = (title, ...content) =>
  h("section.card", { "aria-label": title }, h("h2", {}, title), content);

export const actions = (...buttons) => h("div.row.actions", {}, buttons);

export const runPath = (decisionId) => `${ROOT}/run/${encodeURIComponent(decisionId)}`;

/** List [label's key, value] pairs, leaving out those without a value. */
export const facts = (...pairs) =>
  h(
    "dl",
    {},
    pairs
      .filter(([, value]) => value)
      .map(([key, value]) =>
        h("div", { "data-key": key }, h("dt", {}, t(`label_${key}`)), h("dd", {}, value)),
      ),
  );

/** The zone in which the user's profile asks for times. */
export const shownZone = ({ locale, config }) =>
  locale.time_zone === "server"
    ? config.time_zone
    : Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Whether a zone's clocks differ from those on screen. */
export function differs(hass, zone, date = new Date()) {
  const clock = (timeZone) => date.toLocaleString("sv", { timeZone });
  return clock(zone) !== clock(shownZone(hass));
}

/** Show a moment, with its zone if that is not the home's, and its year if not this one. */
export function time({ hass }, moment) {
  const date = new Date(moment);
  const text = date.toLocaleString(hass.locale.language, {
    year: date.getFullYear() === new Date().getFullYear() ? undefined : "numeric",
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
    hourCycle: { 12: "h12", 24: "h23" }[hass.locale.time_format],
    timeZone: shownZone(hass),
    timeZoneName: differs(hass, hass.config.time_zone, date) ? "short" : undefined,
  });
  return h("time", { datetime: date.toISOString() }, text);
}

/** A button that keeps the focus while it is busy, as a disabled one would not. */
export const button = (label, onclick, { busy, primary, steady } = {}) =>
  h(
    primary ? "button.primary" : "button",
    {
      type: "button",
      "aria-disabled": busy && "true",
      "data-key": steady && label,
      "data-steady": steady && "",
      onclick: busy ? null : onclick,
    },
    label,
  );

export const link = (label, href) => h("a.button", { href }, label);

export const copyButton = (panel, text) =>
  button(t("ui_copy"), () => panel.toast(t(copy(text) ? "ui_copied" : "ui_copy_by_hand")));

/** A labelled list of [value, text] choices. */
export const select = (label, attributes, options, chosen) =>
  h(
    "label",
    {},
    label,
    h(
      "select",
      { ...attributes, ...(chosen !== undefined && { ".value": chosen }) },
      options.map(([value, text]) => h("option", { value, "data-key": value }, text)),
    ),
  );

export const whole = (input) => h("pre", {}, JSON.stringify(input, null, 2));

/** Say who answered, and when. */
export const answered = (panel, { by, at }) =>
  at && [by && `${t("answered_by", { name: by })} `, time(panel, at * 1000)];

/** Part a run's steps: those of the trigger's own calls, and one for each of the model's. */
export const stepsOf = (steps) => ({
  own: steps.filter(({ key }) => key),
  ofModel: steps.filter(({ key }) => !key),
});

/** Show one of a trigger's own actions, or a pressed button's, as it stands now. */
export const ownCall = (panel, step) =>
  h(
    "div.call",
    {},
    h("div.row", {}, h("h3", {}, t("ui_own_action")), badge(step.status)),
    facts(["now", step.words], ["answer", answered(panel, step)], ["why", step.cause]),
  );

/** Show a call as it stands now. */
export function call(panel, one, step = {}, isDryRun = false) {
  const key = one.tool === "call_service" ? "ui_action" : `tool_${one.tool}`;
  const title = knows(key) ? t(key) : t("ui_unusable");
  const isAction = step.kind === "action" && step.words;
  return h(
    "div.call",
    {},
    h(
      "div.row",
      {},
      h("h3.capital", {}, title),
      badge(isDryRun && isAction ? "dry_run" : (step.status ?? one.status)),
    ),
    facts(
      ["now", (isAction || step.at || one.status === "denied") && step.words],
      ["answer", answered(panel, step)],
      ["why", step.cause],
      ["thought", one.check],
      ["message", one.tool === "notify" && String(one.input.message ?? "")],
      ["rule", one.reason && `${one.rule}: ${one.reason}`],
      ["trial_rules", one.dry_run?.join(", ")],
    ),
    h(
      "details",
      {},
      h("summary", {}, t("ui_whole_call")),
      whole(one.input),
      facts(["rule", one.rule], ["model_was_told", one.result]),
    ),
  );
}
