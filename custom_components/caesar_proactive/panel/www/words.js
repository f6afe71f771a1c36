// Every word on screen, from the integration's translations.

let catalog = {};
let language;

export function useWords(words, itsLanguage) {
  [catalog, language] = [words, itsLanguage];
}

export const knows = (key) => Object.hasOwn(catalog, key);

/** Return a sentence. With a `count` of one, that is `<key>_one` if there is one. */
export function t(key, values = {}) {
  const text = (values.count === 1 && catalog[`${key}_one`]) || catalog[key] || key;
  return text.replace(/{{|}}|{(\w+)}/g, (found, name) => {
    const value = name ? values[name] : found[0];
    return typeof value === "number" ? value.toLocaleString(language) : value;
  });
}

export const why = (reason) => (knows(`reason_${reason}`) ? t(`reason_${reason}`) : reason);

/** Say in one line what came of a run. What a model only thought is marked as its own. */
export function gist(run) {
  const stopped = ({ kind, status }) => kind === "action" || (kind !== "read" && status !== "done");
  const steps = run.steps.filter(stopped).map(({ words }) => words || t("ui_unusable"));
  const thought = run.check && t("ui_thought", { text: run.check });
  const [first] = run.notifications;
  const said = first && run.dry_run ? `${t("label_would_send")}: ${first}` : first;
  const alerted = Object.hasOwn(run.deliveries, "alert") && t("ui_only_its_alert");
  return run.why || [...new Set(steps)].join(" ") || said || thought || alerted || null;
}

export const nameOf = (hass, id) => hass.states[id]?.attributes.friendly_name ?? id;

/** Return an action as Home Assistant's own editors call it. */
export function actionName(hass, action) {
  const [domain, service] = action.split(".");
  const name =
    hass.localize(`component.${domain}.services.${service}.name`) ||
    hass.services[domain]?.[service]?.name;
  return name ? `${hass.localize(`component.${domain}.title`) || domain}: ${name}` : action;
}
