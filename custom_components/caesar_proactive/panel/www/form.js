// The form of a trigger. Each field changes its own key alone, so that no other is lost.

import { device } from "./device.js";
import { alertFields, ownActions } from "./fixed.js";
import { tests } from "./only-if.js";
import { actions, alert, button, muted, settingsLink } from "./parts.js";
import { DAILY, moment, schedule, timeWindow } from "./schedule.js";
import { choice, FLAG, field, LINES, list, many, NUMBER, SECONDS, TEXT } from "./selectors.js";
import { html, live, when } from "./vendor/lit.js";
import { knows, t } from "./words.js";
import { get, set } from "./work.js";

const SOURCE_KEYS =
  `kind timezone cron at catch_up_seconds triggers trigger bearer_token hmac_secret
  event_type entity_id device_class label to from above below for_seconds from_seconds
  repeat_seconds time_window manual`.split(/\s+/);
const NEEDS = { state: "entity_id", moment: "at", native: "triggers", event: "event_type" };
const HAVE_HOURS = ["state", "event"];
const STARTS_AS = {
  schedule: { cron: "0 7 * * *" },
  webhook: { bearer_token: "(new)" },
  manual: { manual: true },
};

function kindOf(keys) {
  const { cron, at, triggers, trigger, bearer_token, hmac_secret, event_type, manual } = keys;
  const { entity_id, device_class } = keys;
  const isEvent = event_type && event_type !== "state_changed";
  const marks = {
    schedule: cron,
    moment: at,
    native: triggers ?? trigger,
    webhook: bearer_token ?? hmac_secret,
    event: isEvent,
    manual,
    state: entity_id ?? device_class,
  };
  return Object.keys(marks).find((kind) => marks[kind]);
}

/** Makes fields for the work, and knows which of them shows its mistake. */
class Form {
  isErrorShown = false;

  constructor(panel, work, recipients) {
    Object.assign(this, { panel, work, trigger: work.trigger });
    this.recipients = many(
      choice(Object.entries(recipients), { multiple: true, custom_value: true }),
    );
  }

  write(path, value) {
    this.update({ trigger: set(this.work.trigger, path, value) });
  }

  update(change) {
    Object.assign(this.work, change, { isDirty: true, error: null });
    this.panel.requestUpdate();
  }

  /** A field for a key such as "alert.message". */
  field(key, { selector, show = (value) => value, read = (value) => value }, more) {
    const path = key.split(".").map((part) => (/^\d+$/.test(part) ? Number(part) : part));
    const name = path.filter((part) => typeof part === "string").join("_");
    const [value, change] = [
      show(get(this.trigger, path)),
      (given) => this.write(path, read(given)),
    ];
    return field(this.panel, {
      name,
      key,
      selector,
      value,
      change,
      error: this.error(path, name),
      ...more,
    });
  }

  /** Return the mistake at a path, which calls its field by its label and not by its key. */
  error(path, name) {
    const { error, kind } = this.work;
    if (error?.path[0] === "kind" && !this.isErrorShown && path[0] === NEEDS[kind]) {
      this.isErrorShown = true;
      return t("ui_needed", { label: t(`field_${name}`) });
    }
    if (!error || this.isErrorShown || !path.every((part, at) => error.path[at] === part))
      return null;
    this.isErrorShown = true;
    const key = `${path.at(-1)} `;
    const isByKey = knows(`field_${name}`) && error.message.startsWith(key);
    if (!isByKey) return error.message;
    return `${t("ui_quoted", { text: t(`field_${name}`) })} ${error.message.slice(key.length)}`;
  }

  /** A part that is folded away while it is empty, and holds no mistake. */
  group(name, keys, make) {
    const before = this.isErrorShown;
    const content = make();
    const { opened = {} } = this.work;
    const isUsed = keys.some((key) => get(this.trigger, key.split(".")) !== undefined);
    opened[name] = this.isErrorShown !== before || (opened[name] ?? isUsed);
    this.work.opened = opened;
    const toggled = ({ target }) => Object.assign(opened, { [name]: !target.parentElement.open });
    return html`
      <details class="group" data-key=${name} .open=${live(opened[name])}>
        <summary @click=${toggled}>${t(`ui_group_${name}`)}</summary>
        ${content}
      </details>`;
  }
}

export function form(panel, work, recipients) {
  const f = new Form(panel, work, recipients);
  work.kind ??= kindOf(work.trigger) ?? work.lastKind ?? "state";
  const kinds = ["state", "schedule", "moment", "native", "webhook", "event", "manual"].map(
    (kind) => [kind, t(`ui_kind_${kind}`)],
  );
  const parts = [
    f.field("name", TEXT),
    field(panel, {
      name: "kind",
      selector: choice(kinds),
      required: true,
      value: work.kind,
      change: (kind) => changeKind(f, kind),
    }),
    { state: device, schedule, moment, native, webhook, event, manual }[work.kind](f),
    alertFields(f),
    ownActions(f),
    prompt(f),
    f.group("only_if", ["conditions", "condition", "when", "time_window"], () => onlyIf(f)),
    f.group(
      "told",
      ["recipients", "cameras", "critical", "click", "escalate", "ring_seconds"],
      () => told(f),
    ),
    f.group(
      "calm",
      ["digest", "once", "cooldown_seconds", "group_seconds", "repeat_seconds", "max_runs_per_day"],
      () => [
        f.field("digest", DAILY),
        when(work.kind !== "moment", () => f.field("once", FLAG)),
        f.field("cooldown_seconds", SECONDS),
        f.field("group_seconds", SECONDS),
        when(work.kind === "state", () => f.field("repeat_seconds", SECONDS)),
        f.field("max_runs_per_day", NUMBER),
      ],
    ),
  ];
  return [alert(!f.isErrorShown && work.error?.message), parts];
}

/** What the old kind held is put aside, for a change of mind. */
function changeKind(f, kind) {
  const { trigger, kind: old, aside = {} } = f.work;
  if (!kind || kind === old) return;
  const part = (isSource) =>
    Object.fromEntries(
      Object.entries(trigger).filter(([key]) => SOURCE_KEYS.includes(key) === isSource),
    );
  const { time_window, timezone } = trigger;
  const { time_window: _, ...oldSource } = part(true);
  const changed = { ...part(false), ...(aside[kind] ?? STARTS_AS[kind]) };
  if (time_window && HAVE_HOURS.includes(kind)) {
    Object.assign(changed, { time_window }, timezone && { timezone });
  } else if (time_window) {
    // This kind has no hours of its own, so they become a condition.
    const [after, before] = time_window.split("-").map((end) => end.trim());
    const key = "condition" in changed ? "condition" : "conditions";
    changed[key] = [...list(changed[key]), { condition: "time", after, before }];
  }
  f.update({ kind, aside: { ...aside, [old]: oldSource }, trigger: changed });
}

const blocks = (f, key, selector) =>
  f.field(key in f.trigger ? key : `${key}s`, { selector, show: list }, { name: `${key}s` });

const native = (f) => blocks(f, "trigger", { trigger: {} });

const event = (f) => f.field("event_type", TEXT, { required: true });

const manual = () => muted(t("ui_manual_help"));

function prompt(f) {
  // Once shown, the field stays, or it would vanish under the hand that empties it.
  f.work.showsPrompt ||= f.panel.overview.has_model || Boolean(f.trigger.prompt);
  return [
    when(f.work.showsPrompt, () => f.field("prompt", LINES)),
    muted(!f.panel.overview.has_model && [t("ui_no_model"), " ", settingsLink()]),
  ];
}

function webhook(f) {
  const isNew = f.trigger.bearer_token === "(new)";
  const renew = () => button(t("ui_token_renew"), () => f.write(["bearer_token"], "(new)"));
  return html`<div class="field">${muted(t(isNew ? "ui_token_new" : "ui_token_kept"))}${when(!isNew, renew)}</div>`;
}

const onlyIf = (f) => [
  when(HAVE_HOURS.includes(f.work.kind), () => timeWindow(f)),
  tests(f),
  blocks(f, "condition", { condition: {} }),
];

function told(f) {
  const steps = list(f.trigger.escalate);
  const step = (_, at) => html`
    <div class="call">
      ${f.field(`escalate.${at}.after_seconds`, SECONDS)}
      ${f.field(`escalate.${at}.recipients`, f.recipients)}
      ${actions(button(t("ui_remove"), () => f.write(["escalate"], steps.toSpliced(at, 1))))}
    </div>`;
  return [
    f.field("recipients", f.recipients),
    f.field(
      "cameras",
      many({ entity: { multiple: true, filter: { domain: ["camera", "image"] } } }),
    ),
    f.field("critical", FLAG),
    f.field("click", TEXT),
    f.field("ring_seconds", SECONDS),
    steps.map(step),
    actions(
      button(t("ui_add_escalation"), () =>
        f.write(["escalate"], [...steps, { after_seconds: 300 * (steps.length + 1) }]),
      ),
    ),
  ];
}
