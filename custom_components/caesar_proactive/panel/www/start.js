// The ways to a new trigger: a sentence, a suggestion, or an empty form.

import { h } from "./dom.js";
import { actions, alert, button, doubt, link, ROOT, section, select } from "./parts.js";
import { parse } from "./rehearsal.js";
import { t } from "./words.js";
import { begin, discard, drafted, present } from "./work.js";

export const load = (panel) => panel.ask("choices");

export const view = (panel, choices) => [unsaved(panel), ways(panel, choices)];

export function ways(panel, { suggestions }) {
  const open = (trigger, more) => begin({ trigger, ...more }) && panel.go("/edit");
  const suggestion = ({ trigger, about, choice }) => {
    const choose = ({ target }) => {
      const at = target.closest("li").querySelector("select")?.value;
      open(choice?.options[at].trigger ?? trigger, { step: "review", isDirty: true });
    };
    const options = choice?.options.map(({ label }, at) => [at, label]);
    return h(
      "li.row",
      { "data-key": trigger.id },
      h(
        "div.grow",
        {},
        h("b", {}, trigger.name),
        h("div.muted", {}, about),
        choice && h("div.filters", {}, select(choice.label, {}, options)),
      ),
      button(t("ui_choose"), choose),
    );
  };
  return [
    panel.overview.has_model && section(t("ui_describe"), describe(panel, open)),
    suggestions.length > 0 &&
      section(t("ui_suggestions"), h("ol.choices", {}, suggestions.map(suggestion))),
    section(t("ui_from_scratch"), actions(button(t("ui_empty_form"), () => open({})))),
  ];
}

function describe(panel, open) {
  const { busy, error } = panel.tasks.get("draft") ?? {};
  const draft = async ({ target }) => {
    const { text, body } = Object.fromEntries(new FormData(target.closest("form")));
    if (!target.closest("form").reportValidity()) return;
    const asked = panel.ask("draft", { text, ...(body.trim() && { body: parse(body) }) });
    const { response } = await panel.run("draft", asked);
    if (!response) return;
    // The id is made from the name at saving, which may have changed by then.
    const { id: _, ...trigger } = response.trigger;
    open(trigger, { isDirty: true, ...drafted(response) });
  };
  const text = { name: "text", rows: 2, required: "", maxlength: 1000 };
  return h(
    "form",
    {},
    h(
      "label.muted",
      {},
      t("ui_describe_help"),
      h("textarea", { ...text, placeholder: t("ui_describe_example") }),
    ),
    h(
      "details",
      {},
      h("summary", {}, t("ui_for_webhook")),
      h("label.muted", {}, t("ui_sample_body"), h("textarea", { name: "body", rows: 2 })),
    ),
    h(
      "div.live",
      { role: "status" },
      busy && h("p.muted", {}, t("ui_asking")),
      error && alert(error),
    ),
    actions(button(t("ui_draft"), draft, { busy, primary: true })),
  );
}

/** Lead back to work that was left by the sidebar or the Back button. */
export function unsaved(panel) {
  if (!present()?.isDirty) return null;
  return doubt(
    t("ui_unsaved"),
    actions(
      link(t("ui_continue"), `${ROOT}/edit`),
      button(t("ui_discard"), () => discard() && panel.refresh()),
    ),
  );
}
