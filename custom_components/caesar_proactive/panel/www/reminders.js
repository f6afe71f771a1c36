// The one-off triggers: what each waits for, and a way to cancel it.

import { actions, alert, badge, button, doubt, link, ROOT, section, time } from "./parts.js";
import { html, repeat, when } from "./vendor/lit.js";
import { t, why } from "./words.js";

export const reminders = (panel, triggers) =>
  when(triggers.length, () =>
    section(
      t("ui_reminders"),
      repeat(
        triggers,
        ({ id }) => id,
        (one) => reminder(panel, one),
      ),
    ),
  );

function reminder(panel, trigger) {
  const { id, name, kind, status, summary, warnings, lapses_at, is_editable, last_skip } = trigger;
  const key = `cancel/${id}`;
  const { busy, error } = panel.tasks.get(key) ?? {};
  const cancel = async () => {
    const task = await panel.run(key, panel.ask("delete", { trigger_id: id }));
    if (!task.error) panel.toast(t("ui_cancelled"));
  };
  const isWaiting = !["done", "lapsed"].includes(status);
  const notes = [
    summary.recipients && `${t("label_recipients")}: ${summary.recipients}`,
    isWaiting && kind !== "moment" && [t("ui_waits_until"), time(panel, lapses_at)],
    last_skip && `${t("label_last_skip")}: ${why(last_skip.reason)}`,
  ];
  const end = () =>
    button(t(isWaiting ? "ui_cancel" : "ui_delete"), cancel, { busy, steady: true });
  return html`
    <div class="call" role="group" aria-label=${name}>
      <div class="row"><h3 class="grow">${name}</h3>${when(status !== "armed", () => badge(status))}</div>
      <div>${summary.starts}</div>
      ${notes.filter(Boolean).map((note) => html`<div class="muted">${note}</div>`)}
      ${warnings.map(doubt)} ${alert(error)}
      ${actions(when(is_editable, end), link(t(is_editable ? "ui_edit" : "ui_view"), `${ROOT}/edit/${id}`))}
    </div>`;
}
