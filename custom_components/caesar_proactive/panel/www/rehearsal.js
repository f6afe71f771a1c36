// Trying a trigger out: its dry run and its backtest.

import { asksModel } from "./abilities.js";
import { backtest, DAYS } from "./backtest.js";
import { call, stepsOf } from "./calls.js";
import {
  actions,
  alert,
  badge,
  button,
  doubt,
  facts,
  muted,
  runLink,
  select,
  time,
} from "./parts.js";
import { html, when } from "./vendor/lit.js";
import { nameOf, t, why } from "./words.js";

const OPPOSITE = {
  on: "off",
  off: "on",
  home: "not_home",
  not_home: "home",
  open: "closed",
  closed: "open",
  locked: "unlocked",
};

export function rehearsal(panel, trigger) {
  const [key, trigger_id] = [`rehearsal/${trigger.id}`, trigger.id];
  const task = panel.tasks.get(key);
  const busy = task?.busy;
  const start = (service, data) =>
    panel.start(
      key,
      service,
      { trigger_id, ...data },
      {
        edition: trigger.edition,
        isTest: data.test,
        asks: asksModel(panel, trigger),
      },
    );
  const replay = () => start("backtest", { days: DAYS });
  const dryRun = ({ target }) => {
    const given = Object.fromEntries(new FormData(target.closest("form")));
    const data = Object.entries(given).filter(([, value]) => value.trim());
    const typed = data.map(([name, text]) => [name, name === "body" ? parse(text) : text]);
    start("fire", { dry_run: true, ...Object.fromEntries(typed) });
  };
  const test = ({ target }) => {
    const body = new FormData(target.closest("form")).get("body")?.trim();
    start("fire", { test: true, ...(body && { body: parse(body) }) });
  };
  const onclick = () => panel.run(`samples/${trigger_id}`, panel.ask("samples", { trigger_id }));
  if (task?.service === "backtest" && !busy && task.edition !== trigger.edition) {
    task.edition = trigger.edition;
    setTimeout(trigger.can_backtest ? replay : () => panel.dismiss(key));
  }
  return html`
    <details>
      <summary @click=${onclick}>${t("ui_try")}</summary>
      <form @submit=${(event) => event.preventDefault()}>
        ${sample(panel, trigger)}
        ${actions(
          button(t("ui_dry_run"), dryRun, { busy }),
          when(trigger.can_backtest, () => button(t("ui_backtest"), replay, { busy })),
          button(t("ui_send_test"), test, { busy }),
        )}
      </form>
      <div class="live" role="status">${when(task, () => result(panel, key, task))}</div>
    </details>`;
}

/** A state that would fire it. */
function matching({ to, from, above = null, below = null }) {
  if (to?.length) return to[0];
  if (above === null && below === null) return OPPOSITE[from?.[0]] ?? "";
  const middle = ((above ?? below - 2) + (below ?? above + 2)) / 2;
  return Number(middle.toPrecision(12));
}

function sample(panel, { id, kind, watches, source }) {
  const { entities = [], runs = [] } = panel.tasks.get(`samples/${id}`)?.response ?? {};
  const past = (run) => [
    run.decision_id,
    [time(panel, run.at), run.entity_id && ` · ${nameOf(panel.hass, run.entity_id)}`],
  ];
  const names = entities.map((one) => [one, nameOf(panel.hass, one)]);
  const state = () => html`
    ${select(t("ui_sample_entity"), names, { name: "entity_id" })}
    <label>${t("ui_sample_state")}<input name="state" value=${matching(source)} /></label>`;
  const body = () =>
    html`<label class="wide">${t("ui_sample_body")}<textarea name="body" rows="2"></textarea></label>`;
  const earlier = () =>
    select(t("ui_sample_past"), [["", "—"], ...runs.map(past)], { name: "decision_id" });
  const takesBody = !watches && !["schedule", "moment"].includes(kind);
  return html`<div class="filters">${when(watches, state)}${when(takesBody, body)}${when(runs.length, earlier)}</div>`;
}

export function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function result(panel, key, { service, busy, error, response, isTest, asks }) {
  const ofRun = isTest ? [t("ui_test"), testResult] : [t("ui_dry_run"), dryRunResult];
  const [title, show] = service === "fire" ? ofRun : [t("ui_last_week"), backtest];
  return html`
    <div class="result">
      <div class="row">
        <h3 class="grow">${title}</h3>
        ${when(!busy, () => button(t("ui_close"), () => panel.dismiss(key)))}
      </div>
      ${muted(busy && t(service === "fire" && asks ? "ui_asking" : "ui_wait"))} ${alert(error)}
      ${when(response, () => show(panel, response))}
    </div>`;
}

const testResult = (_, { decision_id, status, reason }) =>
  html`<p>${badge(status)} ${t("ui_test_ran")} ${runLink(decision_id)}</p>${alert(reason && why(reason))}`;

function dryRunResult(panel, { decision_id, calls, steps, reason, skipped, recipients, ...run }) {
  const sent = calls.filter(({ tool, status }) => tool === "notify" && status === "done");
  const said = ({ title, message }) => [title, message].filter(Boolean).join(": ");
  const fixed = run.alert && [
    said(run.alert),
    when(!run.alert.allowed, () => [" ", badge("denied")]),
  ];
  const isTold = sent.length > 0 || run.alert?.allowed;
  const { own, ofModel } = stepsOf(steps);
  const held = Object.entries(run.held_until).map(
    ([name, at]) => html`<div>${name}: ${time(panel, at)}</div>`,
  );
  const other = (one, at) => when(!sent.includes(one), () => call(panel, one, ofModel[at]));
  return html`
    <p>${t("ui_nothing_sent")} ${runLink(decision_id)}</p>
    ${alert(reason && why(reason))} ${doubt(skipped && t("ui_would_skip", { reason: why(skipped) }))}
    ${doubt(!skipped && run.untested.length > 0 && t("ui_untested"))}
    ${facts(
      ["actions", own.map(({ words }) => words).join("\n")],
      ["alert", fixed],
      [
        skipped ? "would_send_otherwise" : "would_send",
        sent.map(({ input }) => said(input)).join("\n") || (!fixed && t("ui_nothing")),
      ],
      ["recipients", isTold && recipients.join(", ")],
      ["held_until", isTold && held.length > 0 && held],
    )}
    ${calls.map(other)}`;
}
