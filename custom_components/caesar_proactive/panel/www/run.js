// One run: its cause, each call with its verdict, and the whole exchange.

import { h } from "./dom.js";
import { badge, call, empty, facts, fields, time } from "./parts.js";
import { count, why } from "./words.js";

const SPEAKERS = {
  user: "To the model",
  assistant: "From the model",
};

export async function load(panel, decisionId) {
  try {
    return await panel.ask("run", { decision_id: decodeURIComponent(decisionId) });
  } catch (error) {
    if (error.code === "not_found") return null;
    throw error;
  }
}

export function view(panel, run) {
  if (!run) return empty("No such run", "Runs are kept for 30 days, and only the last 1,000.");
  const { cause = {}, calls = [], messages = [] } = run;
  return [
    h(
      "section.card",
      {},
      h(
        "div.row",
        {},
        h("h2.grow", {}, panel.nameOf(run.trigger_id)),
        run.dry_run && badge("dry_run"),
        badge(run.outcome),
      ),
      facts(
        ["Time", time(panel, run.at)],
        ["Cause", fields(cause)],
        ["Reason", why(run.reason)],
        ["Answered by", run.answered_by],
        ["The first model failed", run.fallback_reason],
        ["Model's check", run.check],
        [
          run.dry_run ? "Would send" : "Sent",
          run.notifications.length && run.notifications.join("\n"),
        ],
        [
          "Took",
          run.model_calls &&
            `${run.duration_seconds.toFixed(1)} s, ${count(run.model_calls, "model call")}`,
        ],
        [
          "Tokens",
          run.tokens && `${run.tokens} (${run.input_tokens} in, ${run.output_tokens} out)`,
        ],
        ["Decision id", h("code", {}, run.decision_id)],
      ),
    ),
    calls.length > 0 && section("Calls", calls.map(call)),
    messages.length > 0 && section("Exchange", messages.map(message)),
  ];
}

const section = (title, content) =>
  h("section.card", { "data-key": title, "aria-label": title }, h("h2", {}, title), content);

const message = ({ role, content }) =>
  h("details", { open: true }, h("summary", {}, SPEAKERS[role]), h("pre", {}, content));
