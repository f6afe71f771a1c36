// Times without cron: the fields for a schedule, and for a window of hours.

import { choice, field, pair, TEXT } from "./selectors.js";
import { when } from "./vendor/lit.js";
import { t } from "./words.js";

export const TIME = { time: { no_second: true } };
export const DAILY = { selector: TIME, read: (time) => time?.slice(0, 5) };
const WEEK = [1, 2, 3, 4, 5, 6, 0].map(String);
const EVERY = { "*/5 *": 5, "*/15 *": 15, "*/30 *": 30, "0 *": 60, "0 */3": 180, "0 */6": 360 };

const pad = (part) => String(part).padStart(2, "0");

/** Return what the fields would show, or null for a schedule that only cron can say. */
function read(cron = "") {
  const [, minute, hour, days] = /^(\S+) (\S+) \* \* (\*|1-5|[0-6](?:,[0-6])*)$/.exec(cron) ?? [];
  const isTime = /^\d+ \d+$/.test(`${minute} ${hour}`);
  if (!isTime && !EVERY[`${minute} ${hour}`]) return null;
  return {
    repeat: isTime ? "time" : `${minute} ${hour}`,
    time: isTime ? `${pad(hour)}:${pad(minute)}` : "07:00",
    days: { "*": WEEK, "1-5": WEEK.slice(0, 5) }[days] ?? days.split(","),
  };
}

function written({ repeat, time, days }) {
  const [hour, minute] = time.split(":").map(Number);
  const chosen = WEEK.filter((day) => days.includes(day));
  const week = chosen.length % WEEK.length ? chosen.join() : "*";
  return `${repeat === "time" ? `${minute} ${hour}` : repeat} * * ${week}`;
}

export function schedule(f) {
  const now = !f.work.isCron && read(f.trigger.cron);
  const every = Object.entries(EVERY).map(([value, count]) => {
    const span = count < 60 ? t("span_minutes", { count }) : t("span_hours", { count: count / 60 });
    return [value, t("ui_every", { span })];
  });
  const repeats = choice([["time", t("ui_at_a_time")], ...every, ["cron", t("ui_cron")]]);
  const days = choice(
    WEEK.map((day, at) => [day, t(`day_${at}`)]),
    { multiple: true, mode: "list" },
  );
  const one = (name, selector) => {
    const change = (value) => {
      f.work.isCron = value === "cron";
      const changed = { ...(now || read("0 7 * * *")), ...(value && { [name]: value }) };
      f.write(["cron"], f.work.isCron ? f.trigger.cron : written(changed));
    };
    return field(f.panel, {
      name,
      selector,
      required: true,
      value: now ? now[name] : "cron",
      change,
    });
  };
  return [
    one("repeat", repeats),
    now
      ? [when(now.repeat === "time", () => one("time", TIME)), one("days", days)]
      : f.field("cron", TEXT),
  ];
}

/** Two fields, since Home Assistant's own pair is wider than a phone. */
export function moment(f) {
  const [date, time = "09:00"] = f.trigger.at?.split(/[ T]/) ?? [];
  const today = new Date().toLocaleDateString("sv");
  const one = (name, selector, value, join) =>
    field(f.panel, {
      name,
      selector,
      value,
      required: true,
      change: (given) => given && f.write(["at"], join(given)),
      error: f.error(["at"], name),
    });
  return pair(
    one("date", { date: {} }, date, (given) => `${given} ${time}`),
    one("time", TIME, time, (given) => `${date ?? today} ${given.slice(0, 5)}`),
  );
}

export function timeWindow(f) {
  const ends = f.trigger.time_window?.split("-").map((end) => end.trim()) ?? [];
  const one = (name, at) => {
    const change = (value) => {
      const both = [ends[0] ?? "22:00", ends[1] ?? "06:00"].with(at, value?.slice(0, 5));
      f.write(["time_window"], value && both.join("-"));
    };
    return field(f.panel, {
      name,
      selector: TIME,
      value: ends[at],
      change,
      error: f.error(["time_window"]),
    });
  };
  return pair(["window_start", "window_end"].map(one));
}
