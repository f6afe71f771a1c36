// The triggers page: what each will do, what it last did, and why it did not fire.

import { abilities } from "./abilities.js";
import { h } from "./dom.js";
import { incident } from "./incident.js";
import {
  actions,
  alert,
  badge,
  button,
  copyButton,
  differs,
  doubt,
  facts,
  link,
  ROOT,
  runPath,
  SETTINGS,
  time,
} from "./parts.js";
import { rehearsal } from "./rehearsal.js";
import { reminders } from "./reminders.js";
import * as start from "./start.js";
import { gist, t, why } from "./words.js";

const SNOOZE_HOURS = [1, 8, 24];
const MAX_ALARMS = 3;

export const load = (panel) => panel.overview?.triggers.length === 0 && start.load(panel);

export function view(panel, choices) {
  const { triggers, errors, brain_error, incidents } = panel.overview;
  const alarms = incidents.filter(({ critical }) => critical);
  return [
    alarms.slice(0, MAX_ALARMS).map((one) => incident(panel, one)),
    alarms.length > MAX_ALARMS && actions(link(t("ui_all_incidents"), `${ROOT}/timeline`)),
    (triggers.length > 0 || errors.length > 0) && hub(panel, alarms),
    brain_error
      ? alert(
          h("b", {}, t("ui_model_failing")),
          ` ${brain_error} `,
          h("a", { href: SETTINGS }, t("ui_settings")),
        )
      : null,
    errors.map((error) => alert(error)),
    start.unsaved(panel),
    reminders(
      panel,
      triggers.filter(({ once }) => once),
    ),
    triggers.filter(({ once }) => !once).map((trigger) => card(panel, trigger)),
    !triggers.length && !errors.length && choices && start.ways(panel, choices),
  ];
}

function hub(panel, alarms) {
  const { paused, runs_today, tokens_today, switch: entityId, triggers, errors } = panel.overview;
  const armed = triggers.some(({ status }) => status === "armed");
  const state =
    (paused && "paused") || (!armed && "unarmed") || (errors.length ? "partly" : "armed");
  const runs = t("ui_runs", { count: runs_today });
  const unanswered = alarms.filter(({ answer }) => !answer).length;
  const news =
    (unanswered > 0 && t("ui_alarms_unanswered", { count: unanswered })) ||
    (alarms.length > 0 && t("ui_alarms_open", { count: alarms.length }));
  return h(
    "section.card.hub",
    {},
    h("h2", {}, news || t(`ui_hub_${state}`)),
    news && state !== "armed" && h("div", {}, t(`ui_hub_${state}`)),
    state === "unarmed" && h("div", {}, t(errors.length ? "ui_hub_broken" : "ui_hub_all_off")),
    panel.overview.has_model && h("div.muted", {}, t("ui_today", { runs, tokens: tokens_today })),
    actions(
      h("a.button.primary", { href: `${ROOT}/new` }, t("ui_new")),
      button(t(paused ? "ui_resume" : "ui_pause"), () => panel.turn(entityId, paused)),
    ),
  );
}

function card(panel, trigger) {
  const { id, name, status, source, last_run: run, last_skip: skip } = trigger;
  const { starts, ...summary } = trigger.summary;
  const hasTimes = source.cron || source.time_window;
  const zone =
    hasTimes && differs(panel.hass, source.timezone ?? "UTC") && ` (${source.timezone ?? "UTC"})`;
  return h(
    "section.card",
    { "data-key": id, "aria-label": name },
    h(
      "div.row",
      {},
      h("h2.grow", {}, name),
      trigger.critical && badge("critical"),
      badge(status),
      toggle(panel, trigger),
    ),
    trigger.warnings.map((warning) => doubt(warning)),
    trigger.prompt ? h("p.prompt", {}, trigger.prompt) : null,
    facts(
      ["starts", [starts, zone]],
      ...Object.entries(summary),
      ["can_do", abilities(panel, trigger)],
      ["not_armed", ["disabled", "off", "paused"].includes(status) && t(`ui_unarmed_${status}`)],
      ["snoozed_until", trigger.snoozed_until && time(panel, trigger.snoozed_until)],
      ["next_run", trigger.next_run && time(panel, trigger.next_run)],
      ["waiting", trigger.waiting && t("ui_runs", { count: trigger.waiting })],
      ["last_run", run ? lastRun(panel, run) : t("ui_none_yet")],
      ["last_skip", skip && [time(panel, skip.at), ` · ${why(skip.reason)}`]],
    ),
    trigger.webhook_path ? sending(panel, trigger) : null,
    rehearsal(panel, trigger),
    snooze(panel, trigger),
    actions(
      link(t(trigger.is_editable ? "ui_edit" : "ui_view"), `${ROOT}/edit/${id}`),
      link(t("ui_duplicate"), `${ROOT}/copy/${id}`),
      link(t("ui_its_runs"), `${ROOT}/timeline?trigger_id=${id}`),
    ),
  );
}

const lastRun = (panel, run) => [
  h("a", { href: runPath(run.decision_id) }, time(panel, run.at)),
  " ",
  badge(run.status),
  " ",
  gist(run),
];

function toggle(panel, trigger) {
  if (trigger.status === "disabled") return null;
  return h("button.switch", {
    role: "switch",
    "aria-checked": String(trigger.is_on),
    "aria-label": trigger.name,
    onclick: () => panel.turn(trigger.switch, !trigger.is_on),
  });
}

function snooze(panel, { id, snoozed_until }) {
  const key = `snooze/${id}`;
  const { busy, error } = panel.tasks.get(key) ?? {};
  const option = (label, hours) =>
    button(label, () => panel.start(key, "snooze", { trigger_id: id, duration: { hours } }), {
      busy,
    });
  return [
    error && alert(error),
    snoozed_until
      ? h("p", {}, option(t("ui_end_snooze"), 0))
      : h(
          "details",
          { "data-key": "snooze" },
          h("summary", {}, t("ui_snooze")),
          actions(SNOOZE_HOURS.map((count) => option(t("span_hours", { count }), count))),
        ),
  ];
}

function sending(panel, trigger) {
  const [url, body] = [location.origin + trigger.webhook_path, `'{"hello": "world"}'`];
  const digest = `printf %s ${body} | openssl dgst -sha256 -hmac 'YOUR_SECRET' -r | cut -c-64`;
  const line = [
    `curl -i '${url}'`,
    trigger.auth.includes("bearer")
      ? "-H 'Authorization: Bearer YOUR_TOKEN'"
      : `-H "X-Hub-Signature-256: sha256=$(${digest})"`,
    `-H 'Content-Type: application/json' -d ${body}`,
  ].join(" ");
  return h(
    "details.sending",
    {},
    h("summary", {}, t("ui_sending")),
    h("pre", {}, line),
    h("div.row", {}, h("span.muted.grow", {}, t("ui_sending_help")), copyButton(panel, line)),
  );
}
