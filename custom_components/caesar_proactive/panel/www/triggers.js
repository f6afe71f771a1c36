// The triggers page: open alarms, the whole home's state, and a card for each trigger.

import { card } from "./card.js";
import { incidents } from "./incident.js";
import {
  actions,
  alert,
  button,
  doubt,
  empty,
  link,
  ROOT,
  section,
  settingsLink,
} from "./parts.js";
import { reminders } from "./reminders.js";
import * as start from "./start.js";
import { html, repeat, when } from "./vendor/lit.js";
import { t } from "./words.js";

const MAX_ALARMS = 3;
const MAX_OPEN_CARDS = 8;

export const load = (panel) => panel.overview?.triggers.length === 0 && start.load(panel);

export function view(panel, choices) {
  const { triggers, errors, brain_error } = panel.overview;
  const alarms = panel.overview.incidents.filter(({ critical }) => critical);
  const isEmpty = !triggers.length && !errors.length;
  return [
    incidents(panel, alarms.slice(0, MAX_ALARMS)),
    when(alarms.length > MAX_ALARMS, () =>
      actions(link(t("ui_all_incidents"), `${ROOT}/timeline`)),
    ),
    when(!isEmpty, () => hub(panel, alarms)),
    alert(brain_error && html`<b>${t("ui_model_failing")}</b> ${brain_error} ${settingsLink()}`),
    errors.map(alert),
    panel.overview.notes.map(doubt),
    start.unsaved(panel),
    reminders(
      panel,
      triggers.filter(({ once }) => once),
    ),
    cards(
      panel,
      triggers.filter(({ once }) => !once),
    ),
    when(isEmpty && choices, () => start.ways(panel, choices)),
  ];
}

/** Many triggers are a list that can be searched, whose cards open. */
function cards(panel, triggers) {
  const isCompact = triggers.length > MAX_OPEN_CARDS;
  const words = isCompact ? panel.typed.search.toLowerCase().split(/\s+/) : [];
  const found = triggers.filter(({ id, name, prompt, summary }) => {
    const text = [id, name, prompt, ...Object.values(summary)].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const search = ({ target }) => {
    panel.typed.search = target.value;
    panel.requestUpdate();
  };
  const field = () => html`
    <div class="filters" role="search">
      <label>${t("ui_search")}<input type="search" .value=${panel.typed.search} @input=${search} /></label>
    </div>`;
  return [
    when(isCompact, field),
    repeat(
      found,
      ({ id }) => id,
      (trigger) => guarded(trigger, () => card(panel, trigger, { isCompact })),
    ),
    when(isCompact && !found.length, () => empty(t("ui_no_trigger_matches"), "")),
  ];
}

/** One card that cannot be drawn must not hide the others. */
function guarded({ name }, draw) {
  try {
    return draw();
  } catch (error) {
    return section(name, alert(t("ui_card_failed", { reason: error.message })));
  }
}

function hub(panel, alarms) {
  const { paused, runs_today, tokens_today, switch: entityId, triggers, errors } = panel.overview;
  const armed = triggers.filter(({ status }) => status === "armed");
  const state =
    (paused && "paused") ||
    (!armed.length && "unarmed") ||
    (errors.length > 0 && "partly") ||
    (armed.some(({ critical, warnings }) => critical && warnings.length) ? "doubtful" : "armed");
  const unanswered = alarms.filter(({ answer }) => !answer).length;
  const news =
    (unanswered > 0 && t("ui_alarms_unanswered", { count: unanswered })) ||
    (alarms.length > 0 && t("ui_alarms_open", { count: alarms.length }));
  const today = t("ui_today", { runs: t("ui_runs", { count: runs_today }), tokens: tokens_today });
  return html`
    <ha-card class="hub">
      <h2>${news || t(`ui_hub_${state}`)}</h2>
      ${when(news && state !== "armed", () => html`<div>${t(`ui_hub_${state}`)}</div>`)}
      ${when(state === "unarmed", () => html`<div>${t(errors.length ? "ui_hub_broken" : "ui_hub_all_off")}</div>`)}
      ${when(panel.overview.has_model, () => html`<div class="muted">${today}</div>`)}
      ${actions(
        link(t("ui_new"), `${ROOT}/new`, { primary: true }),
        button(t(paused ? "ui_resume" : "ui_pause"), () => panel.turn(entityId, paused)),
      )}
    </ha-card>`;
}
