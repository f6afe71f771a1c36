// Letting a trigger act: which actions, on which devices, and whether it asks first.

import { actions, alert, button, DOMAIN, muted } from "./parts.js";
import { choice, field, list } from "./selectors.js";
import { html, when } from "./vendor/lit.js";
import { actionName, t } from "./words.js";

export function acting(panel, work) {
  const { hass } = panel;
  const update = (change) => {
    Object.assign(work, change, { isDirty: true, error: null });
    panel.requestUpdate();
  };
  const services = choice(offered(hass, work), { sort: true, custom_value: true });
  const grant = (one, at) => {
    const [domain, service] = one.service.split(".");
    const change = (more) => update({ grants: work.grants.with(at, { ...one, ...more }) });
    const { target, fields = {} } = hass.services[domain]?.[service] ?? {};
    // Its data may name a device too, such as the speaker of an announcement.
    const named = Object.values(fields).flatMap((own) => own.selector?.entity ?? []);
    const filter = target?.entity?.concat(named.filter((own) => own.domain));
    const action = field(panel, {
      name: "action",
      selector: services,
      required: true,
      value: one.service || undefined,
      change: (chosen) => change({ service: chosen ?? "", entity_id: [] }),
    });
    const targets = () =>
      field(panel, {
        name: "targets",
        selector: { entity: { multiple: true, filter: filter.map(({ domain }) => ({ domain })) } },
        required: true,
        value: one.entity_id,
        change: (chosen) => change({ entity_id: chosen ?? [] }),
      });
    const remove = () => update({ grants: work.grants.toSpliced(at, 1) });
    return html`<div class="call">${action}${when(filter, targets)}${actions(button(t("ui_remove"), remove))}</div>`;
  };
  const add = () => update({ grants: [...work.grants, { service: "", entity_id: [] }] });
  const ask = () =>
    field(panel, {
      name: "ask",
      selector: { boolean: {} },
      value: work.ask,
      change: (asks) => update({ ask: asks }),
    });
  const listed = list(work.trigger.allowed_services).map((one) => actionName(hass, one));
  return html`
    <p>${t("ui_acting_help")}</p>
    ${muted(listed.length && t("ui_acting_listed", { names: listed.join(", ") }))}
    ${work.grants.map(grant)} ${alert(work.error?.message)}
    ${actions(button(t("ui_add_action"), add))} ${when(work.grants.length, ask)}`;
}

/** The actions that reach something in this home, and its scripts. */
function offered(hass, { grants }) {
  const domains = new Set(Object.keys(hass.states).map((id) => id.split(".")[0]));
  const found = Object.entries(hass.services).flatMap(([domain, services]) =>
    Object.entries(services)
      .filter(
        ([name, { target }]) =>
          domain !== DOMAIN &&
          domains.has(domain) &&
          (target?.entity || hass.states[`${domain}.${name}`]),
      )
      .map(([name]) => `${domain}.${name}`),
  );
  const all = new Set([...found, ...grants.map(({ service }) => service).filter(Boolean)]);
  return [...all].map((action) => [action, actionName(hass, action)]);
}
