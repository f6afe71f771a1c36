// The triggers page: what each will do, what it last did, and why it did not fire.

import { abilities } from "./abilities.js";
import { copy, h } from "./dom.js";
import { alert, badge, button, empty, facts, fields, ROOT, runPath, time } from "./parts.js";
import { rehearsal } from "./rehearsal.js";
import { count, gist, KINDS, UNARMED, why } from "./words.js";

export function view(panel) {
  const { triggers, errors, brain_error } = panel.overview;
  return [
    hub(panel),
    brain_error ? alert(h("b", {}, "The brain is failing. "), brain_error) : null,
    errors.map((error) => alert(error)),
    triggers.map((trigger) => card(panel, trigger)),
    !triggers.length &&
      empty(
        "No triggers yet",
        "Add one to triggers.yaml in the integration's folder. It appears here within seconds.",
      ),
  ];
}

function hub(panel) {
  const { paused, runs_today, tokens_today, switch: entityId } = panel.overview;
  return h(
    "section.card.row.hub",
    {},
    h(
      "div.grow",
      {},
      h("h2", {}, paused ? "All triggers are paused" : "Watching your home"),
      h("div.muted", {}, `Today: ${count(runs_today, "run")}, ${count(tokens_today, "token")}`),
    ),
    button(paused ? "Resume" : "Pause all", () => panel.turn(entityId, paused), {
      primary: paused,
    }),
  );
}

function card(panel, trigger) {
  const { id, name, status, last_run: run, last_skip: skip } = trigger;
  const showRuns = () => {
    panel.filters = { trigger_id: id };
  };
  return h(
    "section.card",
    { "data-key": id, "aria-label": name },
    h("div.row", {}, h("h2.grow", {}, name), badge(status), toggle(panel, trigger)),
    trigger.warnings.map((warning) => alert(warning)),
    h("p.prompt", {}, trigger.prompt),
    facts(
      [KINDS[trigger.kind], trigger.webhook_path ? url(trigger) : matching(trigger)],
      ["Only when", trigger.source.when && h("code", {}, trigger.source.when)],
      ["What it can do", abilities(panel, trigger)],
      ["Not armed", UNARMED[status]],
      ["Snoozed until", trigger.snoozed_until && time(panel, trigger.snoozed_until)],
      ["Next run", trigger.next_run && time(panel, trigger.next_run)],
      ["Waiting", trigger.waiting && count(trigger.waiting, "event")],
      ["Last run", run ? lastRun(panel, run) : "None yet"],
      ["Last skip", skip && [time(panel, skip.at), ` · ${why(skip.reason)}`]],
    ),
    trigger.webhook_path ? sending(panel, trigger) : null,
    rehearsal(
      panel,
      trigger,
      h("a.button", { href: `${ROOT}/timeline`, onclick: showRuns }, "Runs"),
    ),
  );
}

const lastRun = (panel, run) => [
  h("a", { href: runPath(run.decision_id) }, time(panel, run.at)),
  " ",
  badge(run.outcome),
  " ",
  gist(run),
];

function toggle(panel, trigger) {
  if (trigger.status === "disabled" || !trigger.switch) return null;
  const on = panel.hass.states[trigger.switch]?.state === "on";
  return h("button.switch", {
    role: "switch",
    "aria-checked": String(on),
    "aria-label": trigger.name,
    onclick: () => panel.turn(trigger.switch, !on),
  });
}

/** Leave out what has its own line, and what says nothing about this trigger. */
const match = ({ kind, source }) => ({
  ...source,
  when: null,
  allowed_services: null,
  ...(source.event_type === "state_changed" && { event_type: null }),
  ...(kind === "ha_event" && !source.time_window && { timezone: null }),
});

function matching(trigger) {
  const shown = fields(match(trigger));
  return shown.length ? shown : "Any change of state";
}

const url = (trigger) => h("code", {}, location.origin + trigger.webhook_path);

function sending(panel, trigger) {
  const body = `'{"hello": "world"}'`;
  const digest = `printf %s ${body} | openssl dgst -sha256 -hmac 'YOUR_SECRET' -r | cut -c-64`;
  const bearer = trigger.auth.includes("bearer");
  const line = [
    `curl -i '${location.origin}${trigger.webhook_path}'`,
    bearer
      ? "-H 'Authorization: Bearer YOUR_TOKEN'"
      : `-H "X-Hub-Signature-256: sha256=$(${digest})"`,
    `-H 'Content-Type: application/json' -d ${body}`,
  ].join(" ");
  const onCopy = () => panel.toast(copy(line) ? "Copied" : "Select the line and copy it by hand");
  return h(
    "details.sending",
    {},
    h("summary", {}, "Send with curl"),
    h("pre", {}, line),
    h(
      "div.row",
      {},
      h(
        "span.muted.grow",
        {},
        `Fill in its ${bearer ? "bearer_token" : "hmac_secret"}. Only 202 means accepted.`,
      ),
      button("Copy", onCopy),
    ),
  );
}
