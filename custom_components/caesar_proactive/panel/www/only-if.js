// The common parts of `when` as plain choices: who is at home, and on which days.

import { choice, field, TEXT } from "./selectors.js";
import { t } from "./words.js";

const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const PRESENCE = /^presence\.(away|home)$/;
const WEEKDAYS = /^time\.weekday in \[([a-z"', ]*)\]$/;

/** Part an expression. One with an "or" or a bracket stays whole, since its parts depend on each other. */
function read(text = "") {
  const found = { presence: "any", days: DAYS, rest: [] };
  const parts = / (or|if) |^\(| \(/.test(text) ? [text] : text.split(" and ");
  for (const part of parts) {
    const [, presence] = PRESENCE.exec(part) ?? [];
    const [, days] = WEEKDAYS.exec(part) ?? [];
    if (presence && found.presence === "any") found.presence = presence;
    else if (days && found.days === DAYS) found.days = days.match(/[a-z]+/g) ?? [];
    else found.rest.push(part);
  }
  return { ...found, rest: found.rest.join(" and ") };
}

function written({ presence, days, rest }) {
  const chosen = DAYS.filter((day) => days.includes(day));
  const parts = [
    presence !== "any" && `presence.${presence}`,
    chosen.length % DAYS.length > 0 && `time.weekday in ["${chosen.join('", "')}"]`,
  ].filter(Boolean);
  const own = parts.length && / (or|if) /.test(rest) ? `(${rest})` : rest;
  return [...parts, own].filter(Boolean).join(" and ");
}

export function tests(f) {
  // Read once, or a field would change under the hand that types into it.
  f.work.tests ??= read(f.trigger.when);
  const { tests: now } = f.work;
  const one = (name, part, selector, more) => {
    const change = (value) => {
      now[part] = value ?? read()[part];
      f.write(["when"], written(now));
    };
    return field(f.panel, { name, selector, value: now[part], change, ...more });
  };
  const presence = ["any", "away", "home"].map((value) => [value, t(`ui_presence_${value}`)]);
  const days = DAYS.map((day, at) => [day, t(`day_${at}`)]);
  return [
    one("presence", "presence", choice(presence, { mode: "list" }), { required: true }),
    one("only_days", "days", choice(days, { multiple: true, mode: "list" })),
    one("when", "rest", TEXT.selector, { error: f.error(["when"], "when") }),
  ];
}
