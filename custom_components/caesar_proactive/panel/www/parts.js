// Pieces that several pages show.

import { h } from "./dom.js";
import { capital, OUTCOMES, plain } from "./words.js";

export const ROOT = "/caesar-proactive";

export const badge = (code) =>
  h("span.badge", { "data-code": code }, OUTCOMES[code] ?? capital(code));

export const alert = (...words) => h("div.alert", { role: "alert" }, words);

export const empty = (title, ...help) =>
  h("div.card.empty", {}, h("h2", {}, title), h("p", {}, help));

export const runPath = (decisionId) => `${ROOT}/run/${encodeURIComponent(decisionId)}`;

/** List [label, value] pairs, leaving out those without a value. */
export const facts = (...pairs) =>
  h(
    "dl",
    {},
    pairs
      .filter(([, value]) => value)
      .map(([label, value]) =>
        h("div", { "data-key": label }, h("dt", {}, label), h("dd", {}, value)),
      ),
  );

/** Show an object's fields under their own names. */
export function fields(object) {
  const shown = Object.entries(object).filter(([, value]) => value !== null);
  return shown.map(([name, value]) => [h("code", {}, `${name}: ${plain(value)}`), " "]);
}

/** Show a moment as the user's profile asks. */
export function time({ hass: { locale, config } }, iso) {
  const text = new Date(iso).toLocaleString(locale.language, {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
    hourCycle: { 12: "h12", 24: "h23" }[locale.time_format],
    timeZone: locale.time_zone === "server" ? config.time_zone : undefined,
  });
  return h("time", { datetime: iso, title: iso }, text);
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

/** Show a tool call with the gate's verdict. */
export const call = (one) =>
  h(
    "div.call",
    {},
    h("div.row", {}, h("h3", {}, one.tool), badge(one.status)),
    facts(
      ["Model's check", one.check],
      ["Input", h("pre", {}, JSON.stringify(one.input, null, 2))],
      ["Verdict", one.verdict && [capital(one.verdict), one.reason ? `: ${one.reason}` : null]],
      ["Rule", one.rule && h("code", {}, one.rule)],
      ["Rules in dry run", one.dry_run?.length && plain(one.dry_run)],
      ["Result", one.result],
    ),
  );
