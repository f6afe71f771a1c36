// The timeline: runs, the newest first, with filters.

import { h } from "./dom.js";
import { badge, button, empty, runPath, time } from "./parts.js";
import { count, gist, OUTCOMES } from "./words.js";

const PAGE = 50;
const MOST = 1000;

export function load(panel) {
  const set = Object.entries(panel.filters).filter(([, value]) => value);
  return panel.ask("runs", { limit: PAGE, ...Object.fromEntries(set) });
}

export function view(panel, { runs, total }) {
  const { trigger_id, outcome, decision_id, limit = PAGE } = panel.filters;
  const filter = (change) => {
    Object.assign(panel.filters, change);
    panel.refresh();
  };
  const oninput = ({ target }) => filter({ [target.name]: target.value.trim(), limit: PAGE });
  const select = (name, label, options) =>
    h(
      "label",
      {},
      label,
      h(
        "select",
        { name, oninput },
        [["", "All"], ...options].map(([value, text]) =>
          h("option", { value, "data-key": value, selected: value === panel.filters[name] }, text),
        ),
      ),
    );
  // A trigger that has left the file stays in the list while it is the filter.
  const ids = new Set([...panel.overview.triggers.map(({ id }) => id), trigger_id].filter(Boolean));
  return [
    h(
      "div.filters",
      { role: "search" },
      select(
        "trigger_id",
        "Trigger",
        [...ids].map((id) => [id, panel.nameOf(id)]),
      ),
      select("outcome", "Outcome", Object.entries(OUTCOMES)),
      h(
        "label",
        {},
        "Decision id",
        h("input", { type: "search", name: "decision_id", value: decision_id, oninput }),
      ),
    ),
    runs.length
      ? h(
          "ol.card.runs",
          {},
          runs.map((run) => row(panel, run)),
        )
      : nothing(trigger_id || outcome || decision_id),
    total > 0 &&
      h(
        "div.row",
        {},
        h("span.muted.grow", {}, `${runs.length} of ${count(total, "run")}`),
        runs.length < Math.min(total, MOST) &&
          button("Show more", () => filter({ limit: Math.min(limit + PAGE, MOST) })),
      ),
  ];
}

const nothing = (filtered) =>
  filtered
    ? empty(
        "No run matches",
        "Widen the filters. If a trigger did not fire, its card under Triggers says why.",
      )
    : empty(
        "No runs yet",
        "Each run appears here as it starts. To try a trigger now, give it a dry run.",
      );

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
        h("b.grow", {}, panel.nameOf(run.trigger_id)),
        run.dry_run && badge("dry_run"),
        badge(run.outcome),
      ),
      h("div.row.muted", {}, h("span.grow.gist", {}, gist(run)), time(panel, run.at)),
    ),
  );
