// The ways to a new trigger: a sentence, a suggestion, or an empty form.

import { actions, alert, button, doubt, link, muted, ROOT, section, select } from "./parts.js";
import { parse } from "./rehearsal.js";
import { html, when } from "./vendor/lit.js";
import { t } from "./words.js";
import { begin, discard, drafted, present } from "./work.js";

export const load = (panel) => panel.ask("choices");

export const view = (panel, choices) => [unsaved(panel), ways(panel, choices)];

export function ways(panel, { suggestions }) {
  const open = async (trigger, more) =>
    (await begin(panel, { trigger, ...more })) && panel.go("/edit");
  const suggestion = ({ trigger, about, choice }) => {
    const choose = ({ target }) => {
      const at = target.closest("li").querySelector("select")?.value;
      open(choice?.options[at].trigger ?? trigger, { step: "review", isDirty: true });
    };
    const options = choice?.options.map(({ label }, at) => [at, label]);
    return html`
      <li class="row" data-key=${trigger.id}>
        <div class="grow">
          <b>${trigger.name}</b>
          <div class="muted">${about}</div>
          ${when(choice, () => html`<div class="filters">${select(choice.label, options)}</div>`)}
        </div>
        ${button(t("ui_choose"), choose)}
      </li>`;
  };
  return [
    when(panel.overview.has_model, () => section(t("ui_describe"), describe(panel, open))),
    when(suggestions.length, () =>
      section(t("ui_suggestions"), html`<ol class="choices">${suggestions.map(suggestion)}</ol>`),
    ),
    section(t("ui_from_scratch"), actions(button(t("ui_empty_form"), () => open({})))),
  ];
}

function describe(panel, open) {
  const { busy, error } = panel.tasks.get("draft") ?? {};
  const draft = async ({ target }) => {
    const { text, body } = panel.typed;
    if (!target.closest("form").reportValidity()) return;
    const asked = panel.ask("draft", { text, ...(body.trim() && { body: parse(body) }) });
    const { response } = await panel.run("draft", asked);
    if (!response) return;
    // The id is made from the name at saving, which may have changed by then.
    const { id: _, ...trigger } = response.trigger;
    open(trigger, { isDirty: true, ...drafted(response) });
  };
  const keep = ({ target }) => Object.assign(panel.typed, { [target.name]: target.value });
  return html`
    <form @input=${keep}>
      <label class="muted">${t("ui_describe_help")}<textarea
        name="text"
        rows="2"
        required
        maxlength="1000"
        placeholder=${t("ui_describe_example")}
        .value=${panel.typed.text}
      ></textarea></label>
      <details>
        <summary>${t("ui_for_webhook")}</summary>
        <label class="muted">${t("ui_sample_body")}<textarea name="body" rows="2" .value=${panel.typed.body}></textarea></label>
      </details>
      <div class="live" role="status">${muted(busy && t("ui_asking"))}${alert(error)}</div>
      ${actions(button(t("ui_draft"), draft, { busy, primary: true }))}
    </form>`;
}

/** Lead back to work that was left by the sidebar or the Back button. */
export function unsaved(panel) {
  const choices = actions(
    link(t("ui_continue"), `${ROOT}/edit`),
    button(t("ui_discard"), async () => (await discard(panel)) && panel.refresh()),
  );
  return doubt(present()?.isDirty && [t("ui_unsaved"), choices]);
}
