// The form of a trigger. Each field changes its own key alone, so that no other is lost.

import { h } from "./dom.js";
import { alertFields, ownActions } from "./fixed.js";
import { actions, alert, button, SETTINGS } from "./parts.js";
import { DAILY, moment, schedule, timeWindow } from "./schedule.js";
import { choice, FLAG, field, LINES, list, many, NUMBER, SECONDS, TEXT } from "./selectors.js";
import { t } from "./words.js";
import { get, set } from "./work.js";

const SOURCE_KEYS =
  `kind timezone cron at catch_up_seconds triggers trigger bearer_token hmac_secret
  event_type entity_id device_class label to from above below for_seconds from_seconds
  repeat_seconds time_window manual`.split(/\s+/);
const STARTS_AS = {
  schedule: { cron: "0 7 * * *" },
  webhook: { bearer_token: "(new)" },
  manual: { manual: true },
};

function kindOf({ cron, at, triggers, trigger, bearer_token, hmac_secret, event_type, manual }) {
  const isEvent = event_type && event_type !== "state_changed";
  const marks = {
    schedule: cron,
    moment: at,
    native: triggers ?? trigger,
    webhook: bearer_token ?? hmac_secret,
    event: isEvent,
    manual,
  };
  return Object.keys(marks).find((kind) => marks[kind]) ?? "state";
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
    this.panel.render();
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
      error: this.error(path),
      ...more,
    });
  }

  error(path) {
    const { error } = this.work;
    if (!error || this.isErrorShown || !path.every((part, at) => error.path[at] === part))
      return null;
    this.isErrorShown = true;
    return error.message;
  }

  /** A part that is folded away while it is empty, and holds no mistake. */
  group(name, keys, make) {
    const before = this.isErrorShown;
    const content = make();
    const open = keys.some((key) => get(this.trigger, key.split(".")) !== undefined);
    const opened = this.isErrorShown !== before && { ".open": true };
    return h(
      "details.group",
      { "data-key": name, open: open && "", ...opened },
      h("summary", {}, t(`ui_group_${name}`)),
      content,
    );
  }
}

export function form(panel, work, recipients) {
  const f = new Form(panel, work, recipients);
  work.kind ??= kindOf(work.trigger);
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
    { state, schedule, moment, native, webhook, event, manual }[work.kind](f),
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
        work.kind !== "moment" && f.field("once", FLAG),
        f.field("cooldown_seconds", SECONDS),
        f.field("group_seconds", SECONDS),
        work.kind === "state" && f.field("repeat_seconds", SECONDS),
        f.field("max_runs_per_day", NUMBER),
      ],
    ),
  ];
  return [work.error && !f.isErrorShown && alert(work.error.message), parts];
}

/** What the old kind held is put aside, for a change of mind. */
function changeKind(f, kind) {
  const { trigger, kind: old, aside = {} } = f.work;
  if (!kind || kind === old) return;
  const part = (isSource) =>
    Object.fromEntries(
      Object.entries(trigger).filter(([key]) => SOURCE_KEYS.includes(key) === isSource),
    );
  f.update({
    kind,
    aside: { ...aside, [old]: part(true) },
    trigger: { ...part(false), ...(aside[kind] ?? STARTS_AS[kind]) },
  });
}

function state(f) {
  const { hass } = f.panel;
  const [ids, classes] = [list(f.trigger.entity_id), list(f.trigger.device_class)];
  const hasGlob = ids.some((id) => /[*?]/.test(id));
  const sensors = Object.values(hass.states).filter(
    ({ entity_id, attributes }) => attributes.device_class && /^(binary_)?sensor\./.test(entity_id),
  );
  const word = (one, key) =>
    hass.localize(
      `component.${one.entity_id.split(".")[0]}.entity_component.${one.attributes.device_class}.${key}`,
    );
  const kinds = new Map(
    sensors.map((one) => [
      one.attributes.device_class,
      word(one, "name") || one.attributes.device_class,
    ]),
  );
  const example = sensors.find((one) => classes.includes(one.attributes.device_class));
  const plain = ["on", "off", "unavailable"].map((value) => [
    value,
    example ? hass.formatEntityState(example, value) : value,
  ]);
  const several = { multiple: true, custom_value: true };
  const values = {
    ...many(
      ids.length && !hasGlob
        ? { state: { entity_id: ids, multiple: true } }
        : choice(plain, several),
    ),
    show: (value) => list(value).map(String),
  };
  return [
    f.field(
      "entity_id",
      many(hasGlob ? { text: { multiple: true } } : { entity: { multiple: true } }),
    ),
    (!ids.length || classes.length > 0) &&
      f.field("device_class", many(choice([...kinds], { ...several, sort: true }))),
    "label" in f.trigger && f.field("label", many({ text: { multiple: true } })),
    f.field("to", values),
    "from" in f.trigger && f.field("from", values),
    h("div.pair", {}, f.field("above", NUMBER), f.field("below", NUMBER)),
    f.field("for_seconds", SECONDS),
  ];
}

const blocks = (f, key, selector) =>
  f.field(key in f.trigger ? key : `${key}s`, { selector, show: list }, { name: `${key}s` });

const native = (f) => blocks(f, "trigger", { trigger: {} });

const event = (f) => f.field("event_type", TEXT, { required: true });

const manual = () => h("p.muted", { "data-key": "manual" }, t("ui_manual_help"));

function prompt(f) {
  // Once shown, the field stays, or it would vanish under the hand that empties it.
  f.work.showsPrompt ||= f.panel.overview.has_model || Boolean(f.trigger.prompt);
  return [
    f.work.showsPrompt && f.field("prompt", LINES),
    !f.panel.overview.has_model &&
      h(
        "p.muted",
        { "data-key": "no-model" },
        t("ui_no_model"),
        " ",
        h("a", { href: SETTINGS }, t("ui_settings")),
      ),
  ];
}

function webhook(f) {
  const isNew = f.trigger.bearer_token === "(new)";
  return h(
    "div.field",
    { "data-key": "webhook" },
    h("p.muted", {}, t(isNew ? "ui_token_new" : "ui_token_kept")),
    !isNew && button(t("ui_token_renew"), () => f.write(["bearer_token"], "(new)")),
  );
}

const onlyIf = (f) => [
  ["state", "event"].includes(f.work.kind) && timeWindow(f),
  blocks(f, "condition", { condition: {} }),
  f.field("when", TEXT),
];

function told(f) {
  const steps = list(f.trigger.escalate);
  const step = (_, at) =>
    h(
      "div.call",
      { "data-key": at },
      f.field(`escalate.${at}.after_seconds`, SECONDS),
      f.field(`escalate.${at}.recipients`, f.recipients),
      actions(button(t("ui_remove"), () => f.write(["escalate"], steps.toSpliced(at, 1)))),
    );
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
