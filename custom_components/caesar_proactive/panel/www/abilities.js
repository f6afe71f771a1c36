// What a trigger can do, in words: the gate's verdicts, grouped by action.

import { alert, muted } from "./parts.js";
import { html, when } from "./vendor/lit.js";
import { actionName, nameOf, t } from "./words.js";

const MAX_NAMED = 8;
const VERDICTS = ["allow", "require_confirm", "deny"];

export const asksModel = ({ overview }, { prompt }) => overview.has_model && Boolean(prompt);

const cannotAct = (asks) => t(asks ? "ui_cannot_act" : "ui_only_tells");

export function abilities(panel, trigger) {
  const asks = asksModel(panel, trigger);
  const mayAct = asks && Boolean(trigger.source.allowed_services);
  if (!mayAct && !trigger.has_fixed_calls) return cannotAct(asks);
  const key = `explain/${trigger.id}`;
  const { busy, error, response } = panel.tasks.get(key) ?? {};
  // Each opening asks anew, since the answer changes with the home.
  const onclick = (event) =>
    event.target.parentElement.open || panel.start(key, "explain", { trigger_id: trigger.id });
  return html`<details><summary @click=${onclick}>${t(mayAct ? "ui_can_act" : "ui_runs_its_own")}</summary>${[
    muted(busy && t("ui_wait")),
    alert(error),
    when(response, () => verdicts(panel, response, { asks, mayAct })),
  ]}</details>`;
}

/** Its own calls, and then what the model may do, if it `asks` one that `mayAct`. */
export function verdicts({ hass }, { calls, fixed, complete }, { asks, mayAct }) {
  if (!mayAct && !fixed.length) return cannotAct(asks);
  const groups = Map.groupBy(calls, ({ entity_id, rule, ...rest }) => JSON.stringify(rest));
  const order = ([{ verdict }]) => VERDICTS.indexOf(verdict);
  const ofModel = [
    ...[...groups.values()].sort((a, b) => order(a) - order(b)).map((one) => sentence(hass, one)),
    !calls.length && t("ui_reaches_nothing"),
    !complete && t("ui_more_than_listed"),
  ];
  const lines = [
    ...fixed.map((one) => fixedSentence(hass, one)),
    ...(mayAct ? ofModel : [asks && t("ui_model_cannot_act")]),
  ];
  return html`<ul>${lines.filter(Boolean).map((text) => html`<li>${text}</li>`)}</ul>`;
}

function sentence(hass, calls) {
  const ids = calls.map(({ entity_id }) => entity_id).filter(Boolean);
  return verdictOn(hass, t(`ui_verdict_${calls[0].verdict}`), calls[0], ids);
}

function fixedSentence(hass, call) {
  const { button, verdict, entity_ids } = call;
  const start = button ? t(`ui_button_${verdict}`, { title: button }) : t(`ui_fixed_${verdict}`);
  return verdictOn(hass, start, call, entity_ids);
}

function verdictOn(hass, start, { service, why, depends_on }, ids) {
  const all = ids.map((id) => nameOf(hass, id));
  const [first, count] = [all.slice(0, MAX_NAMED).join(", "), all.length - MAX_NAMED];
  const names = count > 0 ? t("and_more", { names: first, count }) : first;
  const action = t("ui_quoted", { text: actionName(hass, service) });
  return [
    html`<b>${start} </b>`,
    names ? t("call_on", { call: action, names }) : action,
    why ? ` (${why}). ` : ". ",
    depends_on.map((what) => `${t(`ui_depends_${what}`)} `),
  ];
}
