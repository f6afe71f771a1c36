// Trying a trigger out: its dry run and its backtest.

import { asksModel } from "./abilities.js";
import { backtest, DAYS } from "./backtest.js";
import { h } from "./dom.js";
import {
  actions,
  alert,
  badge,
  button,
  call,
  doubt,
  facts,
  runPath,
  select,
  stepsOf,
  time,
} from "./parts.js";
import { nameOf, t, why } from "./words.js";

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
  return h(
    "details",
    {},
    h("summary", { onclick }, t("ui_try")),
    h(
      "form",
      { onsubmit: (event) => event.preventDefault() },
      sample(panel, trigger),
      actions(
        button(t("ui_dry_run"), dryRun, { busy }),
        trigger.can_backtest && button(t("ui_backtest"), replay, { busy }),
        button(t("ui_send_test"), test, { busy }),
      ),
    ),
    h("div.live", { role: "status" }, task && result(panel, key, task)),
  );
}

/** A state that would fire it. */
function matching({ to, above = null, below = null }) {
  if (to?.length) return to[0];
  if (above !== null && below !== null) return (above + below) / 2;
  if (above !== null) return above + 1;
  return below === null ? "" : below - 1;
}

function sample(panel, { id, kind, watches, source }) {
  const { entities = [], runs = [] } = panel.tasks.get(`samples/${id}`)?.response ?? {};
  const past = (run) => [
    run.decision_id,
    [time(panel, run.at), run.entity_id && ` · ${nameOf(panel.hass, run.entity_id)}`],
  ];
  return h(
    "div.filters",
    {},
    watches && [
      select(
        t("ui_sample_entity"),
        { name: "entity_id" },
        entities.map((one) => [one, nameOf(panel.hass, one)]),
      ),
      h(
        "label",
        { "data-key": "state" },
        t("ui_sample_state"),
        h("input", { name: "state", value: matching(source) }),
      ),
    ],
    !watches &&
      kind !== "schedule" &&
      h("label.wide", {}, t("ui_sample_body"), h("textarea", { name: "body", rows: 2 })),
    runs.length > 0 &&
      select(t("ui_sample_past"), { name: "decision_id" }, [["", "—"], ...runs.map(past)]),
  );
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
  return h(
    "div.result",
    {},
    h(
      "div.row",
      {},
      h("h3.grow", {}, title),
      !busy && button(t("ui_close"), () => panel.dismiss(key)),
    ),
    busy && h("p.muted", {}, t(service === "fire" && asks ? "ui_asking" : "ui_wait")),
    error && alert(error),
    response && show(panel, response),
  );
}

const testResult = (_, { decision_id, status, reason }) => [
  h(
    "p",
    {},
    badge(status),
    " ",
    t("ui_test_ran"),
    " ",
    h("a", { href: runPath(decision_id) }, t("ui_open_run")),
  ),
  reason && alert(why(reason)),
];

function dryRunResult(panel, { decision_id, calls, steps, reason, skipped, recipients, ...run }) {
  const sent = calls.filter(({ tool, status }) => tool === "notify" && status === "done");
  const said = ({ title, message }) => [title, message].filter(Boolean).join(": ");
  const fixed = run.alert && [said(run.alert), !run.alert.allowed && [" ", badge("denied")]];
  const isTold = sent.length > 0 || run.alert?.allowed;
  const { own, ofModel } = stepsOf(steps);
  const held = Object.entries(run.held_until).map(([name, at]) =>
    h("div", {}, `${name}: `, time(panel, at)),
  );
  return [
    h("p", {}, t("ui_nothing_sent"), " ", h("a", { href: runPath(decision_id) }, t("ui_open_run"))),
    reason && alert(why(reason)),
    skipped && doubt(t("ui_would_skip", { reason: why(skipped) })),
    facts(
      ["actions", own.map(({ words }) => words).join("\n")],
      ["alert", fixed],
      [
        skipped ? "would_send_otherwise" : "would_send",
        sent.map(({ input }) => said(input)).join("\n") || (!fixed && t("ui_nothing")),
      ],
      ["recipients", isTold && recipients.join(", ")],
      ["held_until", isTold && held.length > 0 && held],
    ),
    calls.map((one, index) => !sent.includes(one) && call(panel, one, ofModel[index], true)),
  ];
}
