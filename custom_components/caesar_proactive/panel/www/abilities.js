// What a trigger can do, in words: the gate's verdicts, grouped by action.

import { h } from "./dom.js";
import { alert } from "./parts.js";
import { actionName, knows, nameOf, ruleWords, t } from "./words.js";

const MAX_NAMED = 8;
const VERDICTS = ["allow", "require_confirm", "deny"];

export function abilities(panel, trigger) {
  if (!trigger.source.allowed_services) return t("ui_cannot_act");
  const key = `explain/${trigger.id}`;
  const { busy, error, response } = panel.tasks.get(key) ?? {};
  // Each opening asks anew, since the answer changes with the home.
  const onclick = (event) =>
    event.target.parentElement.open || panel.start(key, "explain", { trigger_id: trigger.id });
  return h(
    "details",
    {},
    h("summary", { onclick }, t("ui_can_act")),
    busy && h("p.muted", {}, t("ui_wait")),
    error && alert(error),
    response && verdicts(panel, response),
  );
}

export function verdicts({ hass }, { calls, complete }) {
  const groups = Map.groupBy(calls, ({ entity_id, ...rest }) => JSON.stringify(rest));
  const order = ([{ verdict }]) => VERDICTS.indexOf(verdict);
  const lines = [
    ...[...groups.values()].sort((a, b) => order(a) - order(b)).map((one) => sentence(hass, one)),
    !calls.length && t("ui_reaches_nothing"),
    !complete && t("ui_more_than_listed"),
  ];
  return h(
    "ul",
    {},
    lines.map((text) => text && h("li", {}, text)),
  );
}

function sentence(hass, calls) {
  const [{ service, verdict, rule, depends_on }] = calls;
  const all = calls.map(({ entity_id }) => entity_id && nameOf(hass, entity_id)).filter(Boolean);
  const [first, count] = [all.slice(0, MAX_NAMED).join(", "), all.length - MAX_NAMED];
  const names = count > 0 ? t("and_more", { names: first, count }) : first;
  const action = t("ui_quoted", { text: actionName(hass, service) });
  return [
    h("b", {}, `${t(`ui_verdict_${verdict}`)} `),
    names ? t("call_on", { call: action, names }) : action,
    verdict === "deny" && knows(`rule_${rule}`) && ` (${ruleWords(rule)})`,
    ". ",
    depends_on.map((what) => `${t(`ui_depends_${what}`)} `),
    !knows(`rule_${rule}`) && rule !== "allowed_services" && h("code.muted", {}, rule),
  ];
}
