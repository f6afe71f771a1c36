// The timeline: open incidents, then runs, the newest first. Its filters are in the address.

import { incidents } from "./incident.js";
import { badge, button, empty, runPath, select, time } from "./parts.js";
import { html, repeat, when } from "./vendor/lit.js";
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
  const filter = (query) => {
    panel.setQuery(query);
    panel.refresh();
  };
  const change = ({ target }) => filter({ [target.name]: target.value.trim(), limit: null });
  const choice = (name, options, chosen) =>
    select(t(`ui_filter_${name}`), [["", t("ui_all")], ...options], { name, chosen, change });
  // A trigger that has left the file stays in the list while it is the filter.
  const ids = new Set([...panel.overview.triggers.map(({ id }) => id), trigger_id].filter(Boolean));
  const open = panel.overview.incidents.filter((one) => ["", one.trigger_id].includes(trigger_id));
  const nothing = trigger_id || status || decision_id ? "ui_no_match" : "ui_no_runs";
  const more = () => filter({ limit: limitOf(panel.query) + PAGE });
  const list = () =>
    html`<ha-card class="runs"><ol>${repeat(
      runs,
      (run) => run.decision_id,
      (run) => row(panel, run),
    )}</ol></ha-card>`;
  const rest = () => html`
    <div class="row">
      <span class="muted grow">${t("ui_shown", { shown: runs.length, total })}</span>
      ${when(runs.length < MOST, () => button(t("ui_more"), more))}
    </div>`;
  return html`
    ${incidents(panel, open)}
    <div class="filters" role="search">
      ${choice(
        "trigger_id",
        [...ids].map((id) => [id, panel.nameOf(id)]),
        trigger_id,
      )}
      ${choice(
        "status",
        statuses.map((code) => [code, t(`status_${code}`)]),
        status,
      )}
      <label>${t("label_decision_id")}<input type="search" name="decision_id" value=${decision_id} @input=${change} /></label>
    </div>
    ${runs.length ? list() : empty(t(nothing), t(`${nothing}_help`))} ${when(runs.length < total, rest)}`;
}

function row(panel, run) {
  const about = [run.by_hand, run.entity_id && nameOf(panel.hass, run.entity_id)].filter(Boolean);
  return html`
    <li>
      <a href=${runPath(run.decision_id)}>
        <div class="row">
          <b class="grow">${run.name}</b>
          ${when(run.dry_run && run.status !== "dry_run", () => badge("dry_run"))} ${badge(run.status)}
        </div>
        ${when(run.request, ({ text }) => html`<div class="gist">${t("quoted", { words: text })}</div>`)}
        <div class="gist">${gist(run)}</div>
        <div class="muted">${time(panel, run.at)}${about.map((words) => ` · ${words}`)}</div>
      </a>
    </li>`;
}
