// What the panel takes from Home Assistant's front end. Its elements load lazily, and
// asking for them takes its internals, which may change. So each has a way out.

const LOAD_MS = 15_000;
const BASICS = ["ha-alert", "ha-button", "ha-card", "ha-switch"];

const routes = (panel) => panel.parentElement.parentElement.routerOptions.routes;

/** Return whether some loading has worked in time. */
function attempt(load) {
  const late = new Promise((resolve) => setTimeout(resolve, LOAD_MS, false));
  const loaded = load().then(
    () => true,
    () => false,
  );
  return Promise.race([loaded, late]);
}

async function loadAutomationEditor(panel) {
  await routes(panel).config.load();
  await document.createElement("ha-panel-config").routerOptions.routes.automation.load();
}

/** Without these, the page is plainer, and still takes clicks. */
export const loadBasics = (panel) =>
  BASICS.every((name) => customElements.get(name)) || attempt(() => loadAutomationEditor(panel));

/** Without these, a trigger is edited as YAML. */
export const loadForms = (panel) =>
  attempt(async () => {
    await loadAutomationEditor(panel);
    await panel.hass.loadFragmentTranslation("config");
    await customElements.whenDefined("ha-form");
  });

/** Ask before something is lost for good. Without the dialog, the browser asks. */
export async function confirmed(panel, { title, confirmText, dismissText }) {
  if (!window.loadCardHelpers) await attempt(async () => routes(panel).lovelace.load());
  const ask = (await window.loadCardHelpers?.())?.showConfirmationDialog;
  if (!ask) return confirm(title);
  return ask(panel, { title, text: " ", confirmText, dismissText, destructive: true });
}

/** A trigger's fields touch the edges of its row, unless they are in the automation editor. */
export function padTriggerRow(event) {
  const row = event
    .composedPath()
    .find(({ localName }) => localName === "ha-automation-trigger-row");
  const fold = row?.shadowRoot.querySelector("ha-expansion-panel");
  fold?.style.setProperty("--expansion-panel-content-padding", "0 16px");
}
