// One trigger: what it will do, what it last did, and why it did not fire.

import { abilities } from "./abilities.js";
import {
  actions,
  alert,
  badge,
  button,
  confirmsDelete,
  copyButton,
  differs,
  doubt,
  facts,
  link,
  ROOT,
  runPath,
  time,
} from "./parts.js";
import { rehearsal } from "./rehearsal.js";
import { html, live, when } from "./vendor/lit.js";
import { gist, t, why } from "./words.js";

const SNOOZE_HOURS = [1, 8, 24];

/** A compact one shows its name, its warnings and when it starts, until it is opened. */
export function card(panel, trigger, { isCompact }) {
  const { id, name, status } = trigger;
  const key = `open/${id}`;
  const isOpen = !isCompact || panel.tasks.has(key);
  const isPartly = status === "armed" && trigger.snoozes.length > 0;
  const flip = () => {
    if (!panel.tasks.delete(key)) panel.tasks.set(key, {});
    panel.requestUpdate();
  };
  const opener = () =>
    html`<button type="button" class="opener" aria-expanded=${isOpen} @click=${flip}>${name}</button>`;
  return html`
    <ha-card role="region" class="${isOpen ? "" : "closed"}" data-key=${id} aria-label=${name}>
      <div class="row">
        <h2 class="grow">${isCompact ? opener() : name}</h2>
        ${when(trigger.critical, () => badge("critical"))} ${badge(isPartly ? "partly_snoozed" : status)} ${toggle(panel, trigger)}
      </div>
      ${trigger.warnings.map(doubt)}
      ${isOpen ? body(panel, trigger) : html`<div class="muted gist">${trigger.summary.starts}</div>`}
    </ha-card>`;
}

function body(panel, trigger) {
  const { id, status, source, last_run: run, last_skip: skip } = trigger;
  const { starts, ...summary } = trigger.summary;
  const zone = source.timezone ?? "UTC";
  const hasTimes = source.cron || source.time_window;
  const showsZone = hasTimes && differs(panel.hass, zone) && !starts?.includes(`(${zone})`);
  const { busy, error } = panel.tasks.get(`card/${id}`) ?? {};
  return html`
    ${when(trigger.task, () => html`<p class="prompt">${trigger.task}</p>`)}
    ${facts(
      ["starts", starts && showsZone ? `${starts} (${zone})` : starts],
      ...Object.entries(summary),
      ["can_do", abilities(panel, trigger)],
      ["not_armed", ["disabled", "off", "paused"].includes(status) && t(`ui_unarmed_${status}`)],
      ["snoozed_until", trigger.snoozed_until && time(panel, trigger.snoozed_until)],
      ["snoozed", trigger.snoozes.length && trigger.snoozes.map((one) => snoozed(panel, one))],
      ["next_run", trigger.next_run && time(panel, trigger.next_run)],
      ["waiting", trigger.waiting && t("ui_runs", { count: trigger.waiting })],
      ["last_run", run ? lastRun(panel, run) : t("ui_none_yet")],
      ["last_skip", skip && [time(panel, skip.at), ` · ${why(skip.reason)}`]],
    )}
    ${when(trigger.webhook_path, () => sending(panel, trigger))} ${rehearsal(panel, trigger)}
    ${snooze(panel, trigger)} ${alert(error)}
    ${actions(
      link(t(trigger.is_editable ? "ui_edit" : "ui_view"), `${ROOT}/edit/${id}`),
      button(t("ui_run"), () => runTest(panel, id), { busy }),
      link(t("ui_duplicate"), `${ROOT}/copy/${id}`),
      link(t("ui_its_runs"), `${ROOT}/timeline?trigger_id=${id}`),
      when(trigger.is_editable, () =>
        button(t("ui_delete"), () => remove(panel, id), { busy, danger: true }),
      ),
    )}`;
}

async function runTest(panel, trigger_id) {
  const { error } = await panel.start(`card/${trigger_id}`, "fire", { trigger_id, test: true });
  if (!error) panel.toast(t("ui_test_ran"));
}

async function remove(panel, trigger_id) {
  if (await confirmsDelete(panel, trigger_id))
    panel.run(`card/${trigger_id}`, panel.ask("delete", { trigger_id }));
}

const lastRun = (panel, run) =>
  html`<a href=${runPath(run.decision_id)}>${time(panel, run.at)}</a> ${badge(run.status)} ${gist(run)}`;

const toggle = (panel, trigger) =>
  when(
    trigger.status !== "disabled",
    () => html`<ha-switch
      .checked=${live(trigger.is_on)}
      @change=${({ target }) => panel.turn(trigger.switch, target.checked)}
    ><span class="unseen">${trigger.name}</span></ha-switch>`,
  );

const snoozed = (panel, { name, until }) =>
  html`<div>${t("ui_until", { name })}${time(panel, until)}</div>`;

function snooze(panel, { id: trigger_id, snoozed_until, snoozes }) {
  const key = `snooze/${trigger_id}`;
  const { busy, error } = panel.tasks.get(key) ?? {};
  const option = (hours) => {
    const begin = () => panel.start(key, "snooze", { trigger_id, duration: { hours } });
    return button(t("span_hours", { count: hours }), begin, { busy });
  };
  const end = () => panel.run(key, panel.ask("end_snoozes", { trigger_id }));
  return [
    alert(error),
    when(snoozed_until || snoozes.length, () => actions(button(t("ui_end_snooze"), end, { busy }))),
    when(
      !snoozed_until,
      () =>
        html`<details><summary>${t("ui_snooze")}</summary>${actions(SNOOZE_HOURS.map(option))}</details>`,
    ),
  ];
}

function sending(panel, trigger) {
  const url = location.origin + trigger.webhook_path;
  const body = `'{"hello": "world"}'`;
  const digest = `printf %s ${body} | openssl dgst -sha256 -hmac 'YOUR_SECRET' -r | cut -c-64`;
  const line = [
    `curl -i '${url}'`,
    trigger.auth.includes("bearer")
      ? "-H 'Authorization: Bearer YOUR_TOKEN'"
      : `-H "X-Hub-Signature-256: sha256=$(${digest})"`,
    `-H 'Content-Type: application/json' -d ${body}`,
  ].join(" ");
  return html`
    <details class="sending">
      <summary>${t("ui_sending")}</summary>
      <pre>${line}</pre>
      <div class="row"><span class="muted grow">${t("ui_sending_help")}</span>${copyButton(panel, line)}</div>
    </details>`;
}
