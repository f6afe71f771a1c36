// One run: its cause, what became of each call and message, and the whole exchange.

import { answering } from "./approvals.js";
import { call, ownCall, stepsOf } from "./calls.js";
import { alert, answered, badge, empty, facts, section, settingsLink, time } from "./parts.js";
import { html, when } from "./vendor/lit.js";
import { knows, t, why } from "./words.js";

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
  const { calls, messages, notifications, sent, incident, model_calls: count } = run;
  const failed = ["error", "timeout"].includes(run.outcome);
  const seconds = Math.round(run.duration_seconds * 10) / 10;
  const { own, ofModel } = stepsOf(run.steps);
  const askedNone = count === 0 && !failed && !["queued", "running"].includes(run.outcome);
  const about = facts(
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
    ["alert", reaches(sent.filter(({ kind }) => kind === "alert"))],
    ["recipients", reaches(sent.filter(({ kind }) => kind === "words"))],
    ["question", reaches(sent.filter(({ kind }) => kind === "question"))],
    ["got_it", answered(panel, { by: incident.answered_by, at: incident.answered_at })],
    ["ended", incident.ended_at && [time(panel, incident.ended_at * 1000), ending(incident)]],
    ["model", askedNone ? t("ui_none_asked") : run.answered_by],
    ["first_model", run.fallback_reason],
    ["took", count && t("ui_took", { seconds, count, tokens: run.tokens })],
    ["decision_id", html`<code>${run.decision_id}</code>`],
  );
  const open = (step) => answering(panel, step?.approval_id);
  const ofTheModel = (one, at) => call(panel, one, ofModel[at], open(ofModel[at]));
  const allCalls = () =>
    section(
      t("ui_calls"),
      own.map((step) => ownCall(panel, step, open(step))),
      calls.map(ofTheModel),
    );
  return html`
    <ha-card>
      <div class="row">
        <h2 class="grow">${run.name}</h2>
        ${when(run.dry_run && run.status !== "dry_run", () => badge("dry_run"))} ${badge(run.status)}
      </div>
      ${alert(failed && [run.why, " ", settingsLink()])}
      ${run.pictures.map((src) => html`<img src=${src} alt=${t("ui_picture")} />`)} ${about}
    </ha-card>
    ${when(own.length + calls.length, allCalls)}
    ${when(messages.length, () => section(t("ui_exchange"), messages.map(message)))}`;
}

const ending = ({ reason }) => (knows(`reason_${reason}`) ? ` · ${why(reason)}` : "");

const reaches = (sent) =>
  sent.length && sent.map(({ to, reach }) => html`<div>${to}: ${t(`reach_${reach}`)}</div>`);

const message = ({ role, content }) =>
  html`<details><summary>${t(`ui_role_${role}`)}</summary><pre>${content}</pre></details>`;
