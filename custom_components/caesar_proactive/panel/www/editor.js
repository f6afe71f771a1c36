// The editor's steps: what it watches, what it may do, and the proof before saving.

import { asksModel, verdicts } from "./abilities.js";
import { acting } from "./acting.js";
import { backtest } from "./backtest.js";
import { form } from "./form.js";
import { loadForms } from "./frontend.js";
import {
  actions,
  alert,
  button,
  confirmsDelete,
  copyButton,
  DOMAIN,
  doubt,
  facts,
  link,
  muted,
  ROOT,
  section,
} from "./parts.js";
import { html, keyed, nothing, when } from "./vendor/lit.js";
import { t } from "./words.js";
import { begin, discard, message, present } from "./work.js";

/** The second step grants actions to the model, so a trigger that asks none goes without. */
function stepsFor({ trigger, grants, text, step }) {
  const needsActing =
    trigger.prompt || grants.length > 0 || text !== undefined || step === "acting";
  return needsActing ? ["what", "acting", "review"] : ["what", "review"];
}

/** Home Assistant's pushes do not reload this page: they would undo the typing. */
export const loadsOnce = true;

export async function load(panel, trigger_id) {
  const copy = panel.page === "copy";
  const isOpen = !copy && present()?.isDirty && present().trigger_id === trigger_id;
  if (trigger_id && !isOpen)
    await begin(panel, { ...(await panel.ask("open", { trigger_id, copy })), isDirty: copy });
  // So that Back or a reload does not begin once more.
  if (copy) panel.go("/edit", { replace: true });
  else if (!present()) panel.go("/new", { replace: true });
  const [choices, hasForms] = await Promise.all([panel.ask("choices"), loadForms(panel)]);
  const work = present();
  if (work?.is_editable && (work.step === "review" || !hasForms))
    await check(panel, work, work.step);
  if (work && !hasForms) work.text ??= work.yaml;
  return { recipients: choices.recipients, hasForms };
}

export function view(panel, { recipients, hasForms }) {
  const work = present();
  if (!work) return nothing;
  if (work.saved) return secrets(panel, work.saved);
  if (!work.is_editable) return byHand(work);
  const { busy, error, code } = panel.tasks.get("editor") ?? {};
  const steps = stepsFor(work);
  const at = steps.indexOf(work.step);
  const isLast = work.step === "review";
  const go = (step) => () => check(panel, work, step);
  const tab = (step, index) =>
    html`<button type="button" class="step" aria-current=${step === work.step ? "step" : nothing} @click=${go(step)}>${index + 1}. ${t(`ui_step_${step}`)}</button>`;
  const content = {
    what: () => what(panel, work, recipients, hasForms),
    acting: () => (hasForms ? acting(panel, work) : html`<p>${t("ui_no_forms")}</p>`),
    review: () => review(panel, work),
  };
  const title = work.trigger.name || work.trigger.id || t("ui_new");
  const next = isLast ? () => save(panel, work) : go(steps[at + 1]);
  return html`
    <div class="row steps">${steps.map(tab)}</div>
    ${section(title, keyed(work.step, content[work.step]()))}
    ${alert(error && [error, when(["changed", "deleted"].includes(code), () => conflict(panel, work, code))])}
    ${actions(
      button(t(isLast ? "ui_save" : "ui_next"), next, { busy, primary: true }),
      when(at > 0, () => button(t(isLast ? "ui_change" : "ui_back"), go("what"))),
      button(t("ui_cancel"), () => leave(panel)),
      when(work.trigger_id, () =>
        button(t("ui_delete"), () => remove(panel, work), { busy, danger: true }),
      ),
    )}`;
}

/** Go to a step, or else to the one that holds a mistake. Return whether there is none. */
async function check(panel, work, step) {
  const asked = panel.ask("check", { ...message(work), prove: step === "review" });
  const { response } = await panel.run("editor", asked);
  if (!response) {
    panel.scrollToNews();
    return false;
  }
  const { trigger = work.trigger, yaml, error } = response;
  // A form that is only being opened has made no mistake yet.
  const isEarly = step === "what" || (step === "acting" && error?.path[0] === "grants");
  Object.assign(work, { trigger, yaml, checked: response, error: isEarly ? null : error, step });
  if (work.error) work.step = error.path[0] === "grants" ? "acting" : "what";
  panel.requestUpdate();
  panel.scrollToNews();
  return !error;
}

function what(panel, work, recipients, hasForms) {
  const isYaml = work.text !== undefined;
  const flip = async () => {
    await check(panel, work, "what");
    // Text that is no YAML yet cannot be shown as a form.
    if (!work.checked?.trigger) work.error = work.checked?.error;
    else
      Object.assign(work, {
        text: isYaml ? undefined : work.yaml,
        kind: undefined,
        lastKind: work.kind ?? work.lastKind,
        tests: undefined,
      });
    panel.requestUpdate();
  };
  const typed = ({ target }) => Object.assign(work, { text: target.value, isDirty: true });
  const text = () => html`
    <textarea class="yaml" aria-label="YAML" rows="16" spellcheck="false" .value=${work.text} @input=${typed}></textarea>
    ${alert(work.error?.message)}`;
  return [
    when(work.unfinished, () => [work.unfinished, ...work.doubts].map(doubt)),
    isYaml ? text() : form(panel, work, recipients),
    when(hasForms, () => actions(button(t(isYaml ? "ui_as_form" : "ui_as_yaml"), flip))),
  ];
}

function review(panel, { trigger, checked, doubts }) {
  if (!checked?.summary) return nothing;
  const asks = asksModel(panel, trigger);
  const mayAct = asks && Boolean(checked.explain?.calls.length > 0 || trigger.allowed_services);
  return html`
    ${[...new Set([...doubts, ...checked.doubts])].map(doubt)}
    ${facts(
      ...Object.entries(checked.summary),
      ["critical", trigger.critical && t("help_critical")],
      ["prompt", checked.task],
      ["can_do", checked.explain && verdicts(panel, checked.explain, { asks, mayAct })],
    )}
    <div class="result">
      <h3>${t("ui_last_week")}</h3>
      ${checked.backtest ? backtest(panel, checked.backtest) : muted(t("ui_no_backtest"))}
    </div>`;
}

async function save(panel, work) {
  const { response } = await panel.run("editor", panel.ask("save", message(work)));
  if (!response) return;
  if (response.error) return check(panel, work, "review");
  work.isDirty = false;
  Object.assign(panel.typed, { text: "", body: "" });
  panel.toast(t("ui_saved"));
  if (!Object.keys(response.secrets).length) return leave(panel);
  work.saved = response;
  panel.requestUpdate();
}

async function remove(panel, work) {
  const { trigger_id, revision } = work;
  if (!(await confirmsDelete(panel, trigger_id))) return;
  if ((await panel.run("editor", panel.ask("delete", { trigger_id, revision }))).error) return;
  work.isDirty = false;
  return leave(panel);
}

async function leave(panel) {
  if (await discard(panel)) panel.go("");
}

/** Somebody else has changed or deleted it meanwhile. Neither's work need be lost. */
function conflict(panel, work, code) {
  const saveAnew = async (changes) => {
    const trigger = { ...work.trigger, ...changes };
    for (const key of Object.keys(trigger)) if (trigger[key] === "(kept)") trigger[key] = "(new)";
    const fresh = { text: undefined, trigger_id: undefined, revision: undefined };
    Object.assign(work, { trigger, copy_of: work.trigger_id, ...fresh });
    await save(panel, work);
  };
  if (code === "deleted") return actions(button(t("ui_save_anew"), () => saveAnew()));
  const name = t("copy_of", { name: work.trigger.name ?? work.trigger_id }).slice(0, 100);
  const theirs = async () => {
    const opened = await panel.ask("open", { trigger_id: work.trigger_id });
    if (await begin(panel, opened)) panel.dismiss("editor");
  };
  return actions(
    button(t("ui_save_copy"), () => saveAnew({ id: undefined, name })),
    button(t("ui_load_theirs"), theirs),
  );
}

const byHand = ({ trigger, trigger_id, file, yaml }) =>
  section(
    trigger.name ?? trigger_id,
    muted(t("edit_by_hand", { file })),
    html`<pre>${yaml}</pre>`,
    actions(link(t("ui_duplicate"), `${ROOT}/copy/${trigger_id}`), link(t("ui_back"), ROOT)),
  );

function secrets(panel, { trigger_id, secrets: made }) {
  const shown = (text) =>
    html`<div class="row"><code class="grow">${text}</code>${copyButton(panel, text)}</div>`;
  return section(
    t("ui_saved"),
    doubt(t("ui_shown_once")),
    facts(
      ["address", shown(`${location.origin}/api/webhook/${DOMAIN}_${trigger_id}`)],
      ...Object.entries(made).map(([key, value]) => [key, shown(value)]),
    ),
    actions(button(t("ui_done"), () => leave(panel), { primary: true })),
  );
}
