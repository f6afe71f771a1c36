// A run's calls, as they stand now.

import { answered, badge, facts, whole } from "./parts.js";
import { html, nothing, when } from "./vendor/lit.js";
import { knows, t } from "./words.js";

/** Part a run's steps: those of the trigger's own calls, and one for each of the model's. */
export const stepsOf = (steps) => ({
  own: steps.filter(({ key }) => key),
  ofModel: steps.filter(({ key }) => !key),
});

/** One of a trigger's own actions, or a pressed button's. */
export const ownCall = (panel, step, more = nothing) => html`
  <div class="call">
    <h3>${t("ui_own_action")}</h3>
    <p>${step.words}</p>
    ${facts(["answer", answered(panel, step)], ["why", step.cause])}
    ${more}
  </div>`;

/** One of the model's. */
export function call(panel, one, step = {}, more = nothing) {
  const key = one.tool === "call_service" ? "ui_action" : `tool_${one.tool}`;
  const isAction = step.kind === "action" && step.words;
  const status = step.status ?? one.status;
  // The words say how it stands, so they need no badge.
  const words = (isAction || step.at || one.status === "denied") && step.words;
  return html`
    <div class="call">
      <div class="row">
        <h3 class="capital">${knows(key) ? t(key) : t("ui_unusable")}</h3>
        ${when(!words, () => badge(status))}
      </div>
      ${when(words, () => html`<p>${words}</p>`)}
      ${facts(
        ["answer", answered(panel, step)],
        ["why", step.cause],
        ["thought", one.check],
        ["message", one.tool === "notify" && String(one.input.message ?? "")],
        ["trial_rules", one.dry_run?.join(", ")],
      )}
      ${more}
      <details>
        <summary>${t("ui_whole_call")}</summary>
        ${whole(one.input)} ${facts(["rule", one.rule], ["model_was_told", one.result])}
      </details>
    </div>`;
}
