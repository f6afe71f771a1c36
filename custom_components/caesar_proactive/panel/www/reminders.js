// The one-off triggers: what each waits for, and a way to cancel it.

import { h } from "./dom.js";
import { alert, badge, button, doubt, link, ROOT, section, time } from "./parts.js";
import { t, why } from "./words.js";

export const reminders = (panel, triggers) =>
  triggers.length > 0 &&
  section(
    t("ui_reminders"),
    triggers.map((trigger) => reminder(panel, trigger)),
  );

function reminder(panel, trigger) {
  const { id, name, kind, status, summary, warnings, lapses_at, is_editable, last_skip } = trigger;
  const key = `cancel/${id}`;
  const { busy, error } = panel.tasks.get(key) ?? {};
  const cancel = async () => {
    const task = await panel.run(key, panel.ask("cancel", { trigger_id: id }));
    if (!task.error) panel.toast(t("ui_cancelled"));
  };
  const isWaiting = !["done", "lapsed"].includes(status);
  return h(
    "div.call",
    { "data-key": id, role: "group", "aria-label": name },
    h("div.row", {}, h("h3.grow", {}, name), status !== "armed" && badge(status)),
    h("div", {}, summary.starts),
    summary.recipients && h("div.muted", {}, `${t("label_recipients")}: ${summary.recipients}`),
    isWaiting &&
      kind !== "moment" &&
      h("div.muted", {}, t("ui_waits_until"), time(panel, lapses_at)),
    last_skip && h("div.muted", {}, `${t("label_last_skip")}: ${why(last_skip.reason)}`),
    warnings.map((warning) => doubt(warning)),
    error && alert(error),
    h(
      "div.row.actions",
      {},
      is_editable &&
        button(t(isWaiting ? "ui_cancel" : "ui_delete"), cancel, { busy, steady: true }),
      link(t(is_editable ? "ui_edit" : "ui_view"), `${ROOT}/edit/${id}`),
    ),
  );
}
