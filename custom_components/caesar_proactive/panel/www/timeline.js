// The timeline: open incidents, then runs, the newest first. Its filters are in the address.

import { h } from "./dom.js";
import { incident } from "./incident.js";
import { badge, button, empty, runPath, select, time } from "./parts.js";
import { gist, nameOf, t } from "./words.js";

const PAGE = 50;
const MOST = 1000;
const FILTERS = ["trigger_id", "status", "decision_id"];

const limitOf = (query) => Math.min(Math.max(Number.parseInt(query.limit, 10) || PAGE, 1), MOST);

export function load({ query, ask }) {
  const set = FILTERS.map((name) => [name, query[name] ?? ""]);
  return ask("runs", { limit: limitOf(query), ...Object.fromEntries(set) });
}

export function view(panel, { runs, total, statuses }) {
  const { trigger_id = "", status = "", decision_id = "" } = panel.query;
  const filter = (change) => {
    panel.setQuery(change);
    panel.refresh();
  };
  const oninput = ({ target }) => filter({ [target.name]: target.value.trim(), limit: null });
  const choice = (name, options, chosen) =>
    select(t(`ui_filter_${name}`), { name, oninput }, [["", t("ui_all")], ...options], chosen);
  // A trigger that has left the file stays in the list while it is the filter.
  const ids = new Set([...panel.overview.triggers.map(({ id }) => id), trigger_id].filter(Boolean));
  const open = panel.overview.incidents.filter((one) => ["", one.trigger_id].includes(trigger_id));
  const nothing = trigger_id || status || decision_id ? "ui_no_match" : "ui_no_runs";
  return [
    open.map((one) => incident(panel, one)),
    h(
      "div.filters",
      { role: "search" },
      choice(
        "trigger_id",
        [...ids].map((id) => [id, panel.nameOf(id)]),
        trigger_id,
      ),
      choice(
        "status",
        statuses.map((code) => [code, t(`status_${code}`)]),
        status,
      ),
      h(
        "label",
        {},
        t("label_decision_id"),
        h("input", { type: "search", name: "decision_id", value: decision_id, oninput }),
      ),
    ),
    runs.length
      ? h(
          "ol.card.runs",
          {},
          runs.map((run) => row(panel, run)),
        )
      : empty(t(nothing), t(`${nothing}_help`)),
    runs.length < total &&
      h(
        "div.row",
        {},
        h("span.muted.grow", {}, t("ui_shown", { shown: runs.length, total })),
        runs.length < MOST &&
          button(t("ui_more"), () => filter({ limit: limitOf(panel.query) + PAGE })),
      ),
  ];
}

const row = (panel, run) =>
  h(
    "li",
    { "data-key": run.decision_id },
    h(
      "a",
      { href: runPath(run.decision_id) },
      h(
        "div.row",
        {},
        h("b.grow", {}, run.name),
        run.dry_run && badge("dry_run"),
        badge(run.status),
      ),
      run.request && h("div.gist", {}, t("quoted", { words: run.request.text })),
      h("div.gist", {}, gist(run)),
      h(
        "div.muted",
        {},
        time(panel, run.at),
        run.by_hand && ` · ${run.by_hand}`,
        run.entity_id && ` · ${nameOf(panel.hass, run.entity_id)}`,
      ),
    ),
  );
