// The panel's element: it holds the state that is pushed to it, and shows one page of it.

import * as approvals from "./approvals.js";
import { h, patch, steadily } from "./dom.js";
import { alert, empty, ROOT } from "./parts.js";
import * as run from "./run.js";
import * as timeline from "./timeline.js";
import * as triggers from "./triggers.js";
import { capital } from "./words.js";

const DOMAIN = "caesar_proactive";
// A page has view(panel, data), and load(panel, argument) if the overview is not enough.
const PAGES = { triggers, timeline, run, approvals };

class Panel extends HTMLElement {
  overview = null;
  filters = {};
  /** The actions that the user started, by key, each with its response or error. */
  tasks = new Map();
  /** The approvals that have been shown, by id; null once the user has closed one. */
  cards = new Map();

  #page = "triggers";
  #argument;
  #loaded = null;
  #error = null;
  #asked = 0;
  #shown = 0;
  #outage;
  #subscription;
  #menu = h("ha-menu-button", {});
  #tabs = h("nav", {});
  #main = h("main", {});

  constructor() {
    super();
    const sheet = h("link", { rel: "stylesheet", href: new URL("panel.css", import.meta.url) });
    const header = h("header", {}, this.#menu, h("h1", {}, "CAESAR Proactive"), this.#tabs);
    const root = this.attachShadow({ mode: "open" });
    sheet.addEventListener("load", () => root.append(header, this.#main), { once: true });
    root.append(sheet);
  }

  // Home Assistant sets hass, narrow and route, before it attaches the element and on each change.
  get hass() {
    return this.#menu.hass;
  }

  set hass(hass) {
    this.#menu.hass = hass;
  }

  set narrow(narrow) {
    this.#menu.narrow = narrow;
  }

  set route({ path }) {
    const [, name, argument = ""] = path.split("/");
    const page = Object.hasOwn(PAGES, name) ? name : "triggers";
    if (page === this.#page && argument === this.#argument) return;
    [this.#page, this.#argument, this.#loaded] = [page, argument, null];
    // Answers that are still on their way belong to the page that was left.
    this.#shown = ++this.#asked;
    if (!this.isConnected) return;
    this.#render();
    this.#main.scrollTop = 0;
    this.refresh();
  }

  connectedCallback() {
    const pushed = ({ overview, error }) => {
      [this.overview, this.#outage] = [overview ?? this.overview, error];
      this.refresh();
    };
    const command = { type: `${DOMAIN}/subscribe` };
    this.#subscription = this.hass.connection.subscribeMessage(pushed, command);
    this.#render();
  }

  disconnectedCallback() {
    this.#subscription.then((unsubscribe) => unsubscribe());
  }

  ask(command, fields) {
    return this.hass.callWS({ type: `${DOMAIN}/${command}`, ...fields });
  }

  nameOf(triggerId) {
    return this.overview.triggers.find(({ id }) => id === triggerId)?.name ?? triggerId;
  }

  async refresh() {
    const turn = ++this.#asked;
    const [data] = await Promise.allSettled([PAGES[this.#page].load?.(this, this.#argument)]);
    if (turn < this.#shown) return;
    this.#shown = turn;
    this.#error = this.#outage ?? data.reason;
    if (!this.#error && this.overview) this.#loaded = { data: data.value };
    this.#render();
  }

  /** Call one of the integration's actions, and keep its progress in `tasks`. */
  async start(key, service, data, extra) {
    const task = { service, busy: true, ...extra };
    this.tasks.set(key, task);
    this.#render();
    try {
      const answer = await this.hass.callService(DOMAIN, service, data, undefined, false, true);
      task.response = answer.response;
    } catch (error) {
      task.error = describe(error);
    }
    task.busy = false;
    this.#render();
  }

  dismiss(key) {
    this.tasks.delete(key);
    this.#render();
  }

  turn(entity_id, on) {
    // Home Assistant shows a failure itself.
    return this.hass.callService("switch", on ? "turn_on" : "turn_off", { entity_id });
  }

  toast(message) {
    const options = { detail: { message }, bubbles: true, composed: true };
    this.dispatchEvent(new CustomEvent("hass-notification", options));
  }

  #render() {
    const current = this.#page === "run" ? "timeline" : this.#page;
    const waiting = this.overview?.approvals.length;
    const tab = (name) =>
      h(
        "a",
        { href: `${ROOT}/${name}`, "aria-current": name === current && "page" },
        capital(name),
        name === "approvals" && waiting > 0 && h("span.count", {}, waiting),
      );
    patch(this.#tabs, h("nav", {}, ["triggers", "timeline", "approvals"].map(tab)));
    const content = h(
      "div.page",
      { "data-key": `${this.#page}/${this.#argument}` },
      this.#error && problem(this.#error),
      this.#loaded && PAGES[this.#page].view(this, this.#loaded.data),
    );
    const show = () => patch(this.#main, h("main", {}, content));
    steadily(this.#main, show, () => this.#render());
  }
}

// A lost connection is the one error that comes without a message.
const describe = (error) => error.message ?? "The connection to Home Assistant was lost.";

function problem(error) {
  if (error.code !== "not_loaded") return alert(describe(error));
  const link = h("a", { href: `/config/integrations/integration/${DOMAIN}` }, "its settings page");
  return empty(
    "CAESAR Proactive is not running",
    "Enable it, or see what is wrong, on ",
    link,
    ".",
  );
}

// After an update, a tab that stayed open loads this module a second time.
if (!customElements.get("caesar-proactive-panel")) {
  customElements.define("caesar-proactive-panel", Panel);
}
