// Pieces that several pages show. Lit makes a text node of each value, so no markup is parsed.

import { copy } from "./clipboard.js";
import { confirmed } from "./frontend.js";
import { isMisplaced } from "./steady.js";
import { html, keyed, live, nothing, repeat, when } from "./vendor/lit.js";
import { t } from "./words.js";

export const DOMAIN = "caesar_proactive";
export const ROOT = "/caesar-proactive";
export const SETTINGS = `/config/integrations/integration/${DOMAIN}`;

export const runPath = (decisionId) => `${ROOT}/run/${encodeURIComponent(decisionId)}`;

export const badge = (code) =>
  html`<span class="badge" data-code=${code}>${t(`status_${code}`)}</span>`;

// Each of these shows nothing if it is given no words.
export const alert = (words) =>
  when(
    words,
    () => html`<ha-alert alert-type="error"><div class="lines">${words}</div></ha-alert>`,
  );
export const doubt = (words) =>
  when(
    words,
    () => html`<ha-alert alert-type="warning"><div class="lines">${words}</div></ha-alert>`,
  );
export const muted = (words) => when(words, () => html`<p class="muted">${words}</p>`);

export const empty = (title, help) =>
  html`<ha-card class="empty"><h2>${title}</h2><p>${help}</p></ha-card>`;

export const section = (title, ...content) =>
  html`<ha-card role="region" aria-label=${title}><h2>${title}</h2>${content}</ha-card>`;

export const actions = (...buttons) => html`<div class="row actions">${buttons}</div>`;

export const settingsLink = () => html`<a href=${SETTINGS}>${t("ui_settings")}</a>`;

export const runLink = (decisionId) => html`<a href=${runPath(decisionId)}>${t("ui_open_run")}</a>`;

/** List [label's key, value] pairs, leaving out those without a value. */
export function facts(...pairs) {
  const fact = ([key, value]) =>
    html`<div data-key=${key}><dt>${t(`label_${key}`)}</dt><dd>${value}</dd></div>`;
  const shown = pairs.filter(([, value]) => value);
  return html`<dl>${repeat(shown, ([key]) => key, fact)}</dl>`;
}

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
  return html`<time datetime=${date.toISOString()}>${text}</time>`;
}

/** A button that keeps the focus while it is busy, as a disabled one would not. */
export function button(label, press, { busy, primary, danger, steady } = {}) {
  const clicked = (event) => busy || isMisplaced(event) || press(event);
  const made = html`<ha-button
    appearance=${primary ? "accent" : "plain"}
    variant=${danger ? "danger" : "brand"}
    aria-disabled=${busy ? "true" : nothing}
    ?data-busy=${busy}
    ?data-steady=${steady}
    @click=${clicked}
  >${label}</ha-button>`;
  return steady ? keyed(label, made) : made;
}

export const link = (label, href, { primary } = {}) =>
  html`<ha-button appearance=${primary ? "accent" : "plain"} .href=${href}>${label}</ha-button>`;

export const confirmsDelete = (panel, triggerId) =>
  confirmed(panel, {
    title: t("ui_confirm_delete", { name: panel.nameOf(triggerId) }),
    confirmText: t("ui_delete"),
    dismissText: t("ui_keep"),
  });

export const copyButton = (panel, text) =>
  button(t("ui_copy"), () => panel.toast(t(copy(text) ? "ui_copied" : "ui_copy_by_hand")));

/** A labelled list of [value, text] choices. Without `chosen`, the choice is the user's own. */
export function select(label, options, { name, chosen, change } = {}) {
  const option = ([value, text]) =>
    chosen === undefined
      ? html`<option value=${value}>${text}</option>`
      : html`<option value=${value} .selected=${live(value === chosen)}>${text}</option>`;
  return html`<label>${label}<select name=${name ?? nothing} @input=${change}>${repeat(options, ([value]) => value, option)}</select></label>`;
}

export const whole = (input) => html`<pre>${JSON.stringify(input, null, 2)}</pre>`;

/** Say who answered, and when. */
export const answered = (panel, { by, at }) =>
  at && [by ? `${t("answered_by", { name: by })} ` : "", time(panel, at * 1000)];
