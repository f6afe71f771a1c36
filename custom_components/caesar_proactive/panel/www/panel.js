// The panel's element: it holds the state that is pushed to it, and shows one page of it.

import * as approvals from "./approvals.js";
import * as editor from "./editor.js";
import { loadBasics } from "./frontend.js";
import { alert, DOMAIN, empty, muted, ROOT, settingsLink } from "./parts.js";
import * as people from "./people.js";
import * as run from "./run.js";
import * as start from "./start.js";
import { steadily } from "./steady.js";
import * as timeline from "./timeline.js";
import * as triggers from "./triggers.js";
import { html, keyed, LitElement, nothing, when } from "./vendor/lit.js";
import { t, useWords } from "./words.js";

// A page has view(panel, data, argument), and load(panel, argument) if the overview is not enough.
const PAGES = {
  triggers,
  timeline,
  run,
  approvals,
  people,
  new: start,
  edit: editor,
  copy: editor,
};
const TABS = {
  triggers: "triggers",
  timeline: "timeline",
  run: "timeline",
  approvals: "approvals",
  people: "people",
};
const SETTLE_MS = 100;

class Panel extends LitElement {
  overview = null;
  page = "triggers";
  /** What the user has started, by key, each with its response or error. */
  tasks = new Map();
  /** The approvals that are shown, in order, and the ids of those that the user has closed. */
  cards = [];
  closedCards = new Set();
  /** What has been typed outside the editor, which Back must not lose. */
  typed = { search: "", text: "", body: "" };

  #argument;
  #loaded = null;
  #error = null;
  #asked = 0;
  #shown = 0;
  #outage;
  #subscription;
  #scrolled;
  #hass;
  #narrow;
  #isStyled = false;
  #hasWords = false;

  // Home Assistant sets hass, narrow and route, before it attaches the element and on each change.
  get hass() {
    return this.#hass;
  }

  /** Each change of any state comes here, and is not worth rendering the page for. */
  set hass(hass) {
    this.#hass = hass;
    for (const one of this.renderRoot?.querySelectorAll("ha-menu-button, ha-form") ?? []) {
      one.hass = hass;
    }
  }

  set narrow(narrow) {
    this.#narrow = narrow;
    this.requestUpdate();
  }

  get #main() {
    return this.renderRoot?.querySelector("main");
  }

  set route({ path }) {
    const [, name, argument = ""] = path.split("/");
    const page = Object.hasOwn(PAGES, name) ? name : "triggers";
    if (page === this.page && argument === this.#argument) return;
    [this.page, this.#argument, this.#loaded] = [page, argument, null];
    // Answers that are still on their way belong to the page that was left.
    this.#shown = ++this.#asked;
    this.tasks.delete("editor");
    if (!this.overview) return;
    this.requestUpdate();
    this.refresh();
  }

  connectedCallback() {
    super.connectedCallback();
    this.#subscription = this.#subscribe();
    // A change of the query alone is no change of route.
    for (const type of ["popstate", "location-changed"]) addEventListener(type, this.#moved);
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    this.#subscription.then((unsubscribe) => unsubscribe());
    for (const type of ["popstate", "location-changed"]) removeEventListener(type, this.#moved);
  }

  async #subscribe() {
    const { language, loadBackendTranslation, connection } = this.hass;
    const [words] = await Promise.all([this.ask("words"), loadBasics(this)]);
    useWords(words, language);
    this.#hasWords = true;
    this.requestUpdate();
    for (const kind of ["services", "title"])
      loadBackendTranslation(kind).then(() => this.requestUpdate());
    const pushed = ({ overview, error }) => {
      const isFirst = !this.overview || Boolean(this.#outage) !== Boolean(error);
      [this.overview, this.#outage] = [overview ?? this.overview, error];
      if (isFirst || !PAGES[this.page].loadsOnce) this.refresh();
    };
    return connection.subscribeMessage(pushed, { type: `${DOMAIN}/subscribe`, language });
  }

  #moved = () => this.page === "timeline" && this.overview && this.refresh();

  ask = (command, fields) =>
    this.hass.callWS({ type: `${DOMAIN}/${command}`, language: this.hass.language, ...fields });

  get query() {
    return Object.fromEntries(new URLSearchParams(location.search));
  }

  setQuery(change) {
    const set = Object.entries({ ...this.query, ...change }).filter(([, value]) => value);
    const query = set.length ? `?${new URLSearchParams(set)}` : "";
    history.replaceState(history.state, "", location.pathname + query);
  }

  go(path, { replace } = {}) {
    history[replace ? "replaceState" : "pushState"](null, "", ROOT + path);
    window.dispatchEvent(new CustomEvent("location-changed", { detail: { replace } }));
  }

  nameOf(triggerId) {
    return this.overview.triggers.find(({ id }) => id === triggerId)?.name ?? triggerId;
  }

  async refresh() {
    const turn = ++this.#asked;
    const [data] = await Promise.allSettled([PAGES[this.page].load?.(this, this.#argument)]);
    if (turn < this.#shown) return;
    this.#shown = turn;
    this.#error = this.#outage ?? data.reason;
    const isFirst = !this.#loaded;
    if (!this.#error && this.overview) this.#loaded = { data: data.value };
    this.requestUpdate();
    if (isFirst) this.#arrive();
  }

  /** Wait for an answer, and keep its progress in `tasks`. */
  async run(key, answer, extra) {
    const task = { busy: true, ...extra };
    this.tasks.set(key, task);
    this.requestUpdate();
    try {
      task.response = await answer;
    } catch (error) {
      [task.error, task.code] = [await this.#describe(error), error.code];
    }
    task.busy = false;
    this.requestUpdate();
    return task;
  }

  /** Call one of the integration's actions. */
  start(key, service, data, extra) {
    const answer = this.hass.callService(DOMAIN, service, data, undefined, false, true);
    return this.run(
      key,
      answer.then(({ response }) => response),
      { service, ...extra },
    );
  }

  async #describe({ message, translation_key: key, translation_placeholders: values }) {
    const localize = key && (await this.hass.loadBackendTranslation("exceptions", DOMAIN));
    const translated = key && localize(`component.${DOMAIN}.exceptions.${key}.message`, values);
    // A lost connection is the one error that comes without a message.
    return translated || message || t("ui_connection_lost");
  }

  dismiss(key) {
    this.tasks.delete(key);
    this.requestUpdate();
  }

  turn(entity_id, on) {
    // Home Assistant shows a failure itself.
    return this.hass.callService("switch", on ? "turn_on" : "turn_off", { entity_id });
  }

  toast(message) {
    const options = { detail: { message }, bubbles: true, composed: true };
    this.dispatchEvent(new CustomEvent("hass-notification", options));
  }

  /** Bring a mistake into view, or else the top, and let the keyboard go on from there. */
  async scrollToNews() {
    await this.updateComplete;
    const mistake = this.#main.querySelector("[alert-type=error]");
    (mistake?.closest(".field") ?? this.#main).focus({ preventScroll: true });
    this.#main.scrollTop = 0;
    mistake?.scrollIntoView({ block: "center" });
  }

  #keepScroll() {
    const { pathname } = location;
    const keep = () => {
      const isStill = this.#loaded && location.pathname === pathname;
      if (isStill) this.setQuery({ at: Math.round(this.#main.scrollTop) });
    };
    clearTimeout(this.#scrolled);
    // Safari allows few changes of the address in a row.
    if (this.#loaded && this.page in TABS) this.#scrolled = setTimeout(keep, SETTLE_MS);
  }

  /** What was pressed to get here may be gone, and the keyboard's place with it. */
  async #arrive() {
    await this.#restoreScroll();
    if (document.activeElement === document.body) this.#main?.focus({ preventScroll: true });
  }

  async #restoreScroll() {
    await this.updateComplete;
    if (this.#main) this.#main.scrollTop = Number(this.query.at ?? 0);
  }

  update(changes) {
    steadily(this.renderRoot, () => super.update(changes));
  }

  render() {
    const styled = () => {
      this.#isStyled = true;
      this.requestUpdate();
      this.#restoreScroll();
    };
    return html`
      <link rel="stylesheet" href=${new URL("panel.css", import.meta.url)} @load=${styled} />
      ${when(this.#isStyled && this.#hasWords, () => this.#frame())}`;
  }

  #frame() {
    const page = html`<div class="page">${when(this.#error, problem)}${this.#content()}</div>`;
    return html`
      <header>
        <ha-menu-button .hass=${this.hass} .narrow=${this.#narrow}></ha-menu-button>
        <h1>CAESAR Proactive</h1>
        <nav>${["triggers", "timeline", "approvals", "people"].map((name) => this.#tab(name))}</nav>
      </header>
      <main tabindex="-1" @scroll=${() => this.#keepScroll()}>${keyed(`${this.page}/${this.#argument}`, page)}</main>`;
  }

  #tab(name) {
    const isCurrent = name === (TABS[this.page] ?? "triggers");
    const waiting = name === "approvals" && this.overview?.approvals.length;
    const count = when(waiting, () => html`<span class="count">${waiting}</span>`);
    return html`<a href="${ROOT}/${name}" aria-current=${isCurrent ? "page" : nothing}>${t(`ui_tab_${name}`)}${count}</a>`;
  }

  #content() {
    if (this.#loaded) return PAGES[this.page].view(this, this.#loaded.data, this.#argument);
    return muted(!this.#error && t("ui_wait"));
  }
}

const problem = ({ code, message }) =>
  code === "not_loaded"
    ? empty(t("ui_not_running"), settingsLink())
    : alert(message ?? t("ui_connection_lost"));

// After an update, a tab that stayed open loads this module a second time.
if (!customElements.get("caesar-proactive-panel")) {
  customElements.define("caesar-proactive-panel", Panel);
}
