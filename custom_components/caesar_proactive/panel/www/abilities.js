// What a trigger can do, in words: the gate's verdicts, grouped by action.

import { h } from "./dom.js";
import { alert } from "./parts.js";

const MAX_NAMED = 8;
const VERDICTS = { allow: "May use", require_confirm: "Asks you before", deny: "May not use" };
const DEPENDS = { data: "the details of the call", time: "the time", home: "the home's state" };
const RULES = {
  allowed_services: "",
  default: "the policy does not allow it",
  broken_policy: "the policy has a mistake",
  always_denied: "no policy can allow it",
};

export function abilities(panel, trigger) {
  if (!trigger.source.allowed_services) return "It can look and notify, but not act.";
  const key = `explain/${trigger.id}`;
  const { busy, error, response } = panel.tasks.get(key) ?? {};
  // Each opening asks anew, since the answer changes with the home.
  const onclick = (event) =>
    event.target.parentElement.open || panel.start(key, "explain", { trigger_id: trigger.id });
  return h(
    "details",
    {},
    h("summary", { onclick }, "It can look, notify and act. Show on what"),
    busy && h("p.muted", {}, "Asking the policy…"),
    error && alert(error),
    response && h("ul", {}, sentences(panel, response)),
  );
}

function sentences(panel, { calls, complete }) {
  const groups = Map.groupBy(calls, ({ entity_id, ...rest }) => JSON.stringify(rest));
  const order = ([{ verdict }]) => Object.keys(VERDICTS).indexOf(verdict);
  return [
    ...[...groups.values()].sort((a, b) => order(a) - order(b)).map((one) => sentence(panel, one)),
    !calls.length && "None of its actions reaches anything in this home.",
    !complete && "There is more than can be listed.",
  ].map((text) => text && h("li", {}, text));
}

function sentence({ hass }, calls) {
  const [{ service, verdict, rule, depends_on }] = calls;
  const name = (id) => hass.states[id]?.attributes.friendly_name ?? id;
  const names = calls.map(({ entity_id }) => entity_id && name(entity_id)).filter(Boolean);
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
  const because = Object.hasOwn(RULES, rule) ? RULES[rule] : `by the rule ${rule}`;
  const depends = depends_on.map((what) => DEPENDS[what]).join(" and ");
  return [
    h("b", {}, `${VERDICTS[verdict]} `),
    h("code", {}, service),
    names.length > 0 && ` on ${names.slice(0, MAX_NAMED).join(", ")}${more}`,
    because && ` (${because})`,
    depends ? `. This can change with ${depends}.` : ".",
  ];
}
