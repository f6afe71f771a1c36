// A trigger's dry run and backtest: the buttons, and what they found.

import { h } from "./dom.js";
import { alert, badge, button, call, runPath } from "./parts.js";
import { count } from "./words.js";

const DAYS = 10;
const DAY_MS = 24 * 3600 * 1000;

export function rehearsal(panel, trigger, ...moreButtons) {
  const key = `rehearsal/${trigger.id}`;
  const task = panel.tasks.get(key);
  const busy = task?.busy;
  const start = (service, data) => panel.start(key, service, { trigger_id: trigger.id, ...data });
  const dryRun = ({ target }) => {
    const text = target.closest("section").querySelector("textarea")?.value;
    start("fire", { dry_run: true, ...(text?.trim() && { body: parse(text) }) });
  };
  return [
    trigger.kind !== "schedule" &&
      h(
        "details",
        {},
        h("summary", {}, "Sample event for the dry run"),
        h("textarea", { rows: 3, "aria-label": "Sample event", placeholder: "JSON or text" }),
      ),
    h(
      "div.row.actions",
      {},
      button("Dry run", dryRun, { busy }),
      trigger.can_backtest && button("Backtest", () => start("backtest", { days: DAYS }), { busy }),
      moreButtons,
    ),
    h("div.live", { role: "status" }, task && result(panel, key, task)),
  ];
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function result(panel, key, { service, busy, error, response }) {
  const [title, waiting, show] =
    service === "fire"
      ? ["Dry run", "Asking the brain…", dryRunResult]
      : [`Backtest of the last ${DAYS} days`, "Replaying the history…", backtestResult];
  return h(
    "div.result",
    {},
    h("div.row", {}, h("h3.grow", {}, title), !busy && button("Close", () => panel.dismiss(key))),
    busy && h("p.muted", {}, waiting),
    error && alert(error),
    response && show(response, panel),
  );
}

const dryRunResult = ({ decision_id, outcome, output, calls, when, reason }) => [
  h(
    "p",
    {},
    badge(outcome),
    " Nothing was sent or changed. ",
    h("a", { href: runPath(decision_id) }, "Whole exchange"),
  ),
  reason && alert(reason),
  when === false &&
    h("p", {}, "Its when condition is false now, so a real event would be skipped."),
  calls.map(call),
  !calls.length && output ? h("pre", {}, output) : null,
];

function backtestResult({ fires, suppressed, skipped, notes }, { hass }) {
  const days = [...firesPerDay(fires, hass.config.time_zone)];
  const most = Math.max(1, ...days.map(([, n]) => n));
  const bar = ([day, n]) =>
    h(
      "li.day",
      { title: `${day}: ${count(n, "fire")}`, "aria-label": `${day}: ${count(n, "fire")}` },
      h("span", {}, n),
      h("span.bar", { style: `--share: ${n / most}` }),
      h("span.muted", {}, Number(day.slice(-2))),
    );
  return [
    h(
      "p",
      {},
      h("b", {}, count(fires.length, "fire")),
      `, ${suppressed} suppressed by the cooldown, ${skipped} skipped`,
    ),
    h("ol.chart", { "aria-label": "Fires per day" }, days.map(bar)),
    notes.map((note) => h("p.muted", {}, note)),
  ];
}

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
