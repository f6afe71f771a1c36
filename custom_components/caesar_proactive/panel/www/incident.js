// Open incidents, each with its Got it.

import { actions, alert, badge, button, link, runPath, time } from "./parts.js";
import { html, repeat, when } from "./vendor/lit.js";
import { t } from "./words.js";

const MAX_UNFOLDED = 3;

/** Alarms come first. More than a few of the others are folded away, so that they bury none. */
export function incidents(panel, all) {
  const cards = (some) =>
    repeat(
      some,
      ({ id }) => id,
      (one) => incident(panel, one),
    );
  const others = all.filter(({ critical }) => !critical);
  const folded = () => html`
    <details>
      <summary>${t("ui_other_incidents", { count: others.length })}</summary>
      <div class="page">${cards(others)}</div>
    </details>`;
  return [
    cards(all.filter(({ critical }) => critical)),
    others.length > MAX_UNFOLDED ? folded() : cards(others),
  ];
}

function incident(panel, { id, decision_id, title, message, since, answer, critical }) {
  const key = `incident/${id}`;
  const { busy, error } = panel.tasks.get(key) ?? {};
  const isRinging = critical && !answer;
  const acknowledge = () => panel.start(key, "acknowledge", { incident_id: id });
  const gotIt = () =>
    button(t("button_acknowledge"), acknowledge, { busy, primary: true, steady: true });
  return html`
    <ha-card role="region" aria-label=${t("status_open")} ?data-ringing=${isRinging}>
      <div class="row">
        <h2 class="grow">${title}</h2>
        ${when(critical, () => badge("critical"))} ${badge(isRinging ? "unanswered" : "open")}
      </div>
      <p class="prompt">${message}</p>
      <p class="muted">${t("ui_since")} ${time(panel, since)}${answer && ` · ${answer}`}</p>
      ${alert(error)} ${actions(when(!answer, gotIt), link(t("ui_open_run"), runPath(decision_id)))}
    </ha-card>`;
}
