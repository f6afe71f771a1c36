// What a trigger would have done: the counts, and a bar for each day.

import { muted, time } from "./parts.js";
import { html, when } from "./vendor/lit.js";
import { t, why } from "./words.js";

export const DAYS = 7;
const DAY_MS = 24 * 3600 * 1000;
const MAX_UNKNOWN = 5;

export function backtest(panel, { fires, suppressed, skips, unknown, notes }) {
  const days = firesPerDay(fires, panel.hass.config.time_zone);
  const most = Math.max(1, ...days.map(([, n]) => n));
  const bar = ([day, count]) => html`
    <li class="day" aria-label="${day}: ${t("ui_runs", { count })}">
      <span>${count}</span>
      <span class="bar" style="--share: ${count / most}"></span>
      <span class="muted">${dayName(panel, day)}</span>
    </li>`;
  const skipped = Object.entries({ ...skips, ...(suppressed && { cooldown: suppressed }) });
  const times = unknown.slice(0, MAX_UNKNOWN).map((at) => [" · ", time(panel, at)]);
  return html`
    <p><b>${t("ui_would_have_run", { count: fires.length })}</b></p>
    ${when(fires.length, () => html`<ol class="chart" aria-label=${t("ui_runs_per_day")}>${days.map(bar)}</ol>`)}
    ${skipped.map(([reason, count]) => html`<p>${t("ui_skipped", { count, reason: why(reason) })}</p>`)}
    ${when(unknown.length, () => html`<p>${t("ui_not_known", { count: unknown.length })}${times}</p>`)}
    ${notes.map(muted)}`;
}

const dayName = ({ hass }, day) =>
  new Date(day).toLocaleDateString(hass.locale.language, { weekday: "short", timeZone: "UTC" });

/** Count by the home's days. The period starts partway through a day, so it touches one more. */
function firesPerDay(fires, timeZone) {
  // Swedish dates are written as in ISO 8601.
  const { format } = new Intl.DateTimeFormat("sv", { timeZone });
  const today = Date.parse(format(Date.now()));
  const days = new Map();
  for (let back = DAYS; back >= 0; back--) {
    days.set(new Date(today - back * DAY_MS).toISOString().slice(0, 10), 0);
  }
  for (const day of fires.map((at) => format(new Date(at)))) {
    days.set(day, (days.get(day) ?? 0) + 1);
  }
  return [...days].sort(([a], [b]) => a.localeCompare(b));
}
