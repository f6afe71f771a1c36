// One run: its cause, what became of each call and message, and the whole exchange.

import { h } from "./dom.js";
import {
  alert,
  badge,
  call,
  empty,
  facts,
  ownCall,
  SETTINGS,
  section,
  stepsOf,
  time,
} from "./parts.js";
import { t } from "./words.js";

export async function load(panel, decisionId) {
  try {
    return await panel.ask("run", { decision_id: decodeURIComponent(decisionId) });
  } catch (error) {
    if (error.code === "not_found") return null;
    throw error;
  }
}

export function view(panel, run) {
  if (!run) return empty(t("ui_no_run"), t("ui_no_run_help"));
  const { calls, messages, notifications, sent, model_calls: count } = run;
  const failed = ["error", "timeout"].includes(run.outcome);
  const seconds = Math.round(run.duration_seconds * 10) / 10;
  const { own, ofModel } = stepsOf(run.steps);
  const askedNone = count === 0 && !failed && !["queued", "running"].includes(run.outcome);
  return [
    h(
      "section.card",
      {},
      h(
        "div.row",
        {},
        h("h2.grow", {}, run.name),
        run.dry_run && badge("dry_run"),
        badge(run.status),
      ),
      failed && alert(run.why, " ", h("a", { href: SETTINGS }, t("ui_settings"))),
      run.pictures.map((src) => h("img", { src, alt: t("ui_picture") })),
      facts(
        ["time", time(panel, run.at)],
        ["woken_by", run.woken_by],
        ["request", run.request?.text],
        ["warning", run.cause.warning],
        ["why", !failed && run.why],
        ["thought", !calls.some(({ check }) => check === run.check) && run.check],
        [
          (run.dry_run && "would_send") || (run.request ? "answer_given" : "message"),
          notifications.join("\n"),
        ],
        ["alert", reaches(sent.filter((one) => one.is_alert))],
        ["recipients", reaches(sent.filter((one) => !one.is_alert))],
        ["model", askedNone ? t("ui_none_asked") : run.answered_by],
        ["first_model", run.fallback_reason],
        ["took", count && t("ui_took", { seconds, count, tokens: run.tokens })],
        ["decision_id", h("code", {}, run.decision_id)],
      ),
    ),
    own.length + calls.length > 0 &&
      section(
        t("ui_calls"),
        own.map((step) => ownCall(panel, step)),
        calls.map((one, index) => call(panel, one, ofModel[index], run.dry_run)),
      ),
    messages.length > 0 && section(t("ui_exchange"), messages.map(message)),
  ];
}

const reaches = (sent) =>
  sent.length && sent.map(({ to, reach }) => h("div", {}, `${to}: ${t(`reach_${reach}`)}`));

const message = ({ role, content }) =>
  h("details", {}, h("summary", {}, t(`ui_role_${role}`)), h("pre", {}, content));
