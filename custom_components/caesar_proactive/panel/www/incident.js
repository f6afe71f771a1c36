// An open incident, with its Got it.

import { h } from "./dom.js";
import { actions, alert, badge, button, link, runPath, time } from "./parts.js";
import { t } from "./words.js";

export function incident(panel, { id, decision_id, title, message, since, answer, critical }) {
  const key = `incident/${id}`;
  const { busy, error } = panel.tasks.get(key) ?? {};
  const acknowledge = () => panel.start(key, "acknowledge", { incident_id: id });
  return h(
    "section.card",
    { "data-key": id, "aria-label": t("status_open"), "data-ringing": critical && !answer && "" },
    h(
      "div.row",
      {},
      h("h2.grow", {}, title),
      critical && badge("critical"),
      badge(critical && !answer ? "unanswered" : "open"),
    ),
    h("p.prompt", {}, message),
    h("p.muted", {}, t("ui_since"), " ", time(panel, since), answer && ` · ${answer}`),
    error && alert(error),
    actions(
      !answer &&
        button(t("button_acknowledge"), acknowledge, { busy, primary: true, steady: true }),
      link(t("ui_open_run"), runPath(decision_id)),
    ),
  );
}
