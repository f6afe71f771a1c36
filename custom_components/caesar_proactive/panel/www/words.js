// The back end's codes, in words. A code that is missing here is shown as it is.

export const OUTCOMES = {
  running: "Running",
  notified: "Notified",
  acted: "Acted",
  quiet: "Quiet",
  undelivered: "Undelivered",
  error: "Error",
  timeout: "Timed out",
  skipped: "Skipped",
};

export const KINDS = { schedule: "Schedule", ha_event: "Event", webhook: "Webhook" };

export const UNARMED = {
  disabled: "It has enabled: false in its file, so it does not fire.",
  off: "It is switched off, so it does not fire.",
  paused: "All triggers are paused, so it does not fire.",
};

const REASONS = new Map(
  Object.entries({
    when: "Its when condition was false",
    when_failing: "Its when condition keeps failing",
    missed: "Its time passed while Home Assistant was down, or its clock was wrong",
    cooldown: "It was in its cooldown",
    own_change: "Its own run caused the change",
    duplicate: "The same delivery had already arrived",
    still_running: "Its previous run had not finished",
    queue_full: "Too many events were waiting",
    max_runs_per_day: "It had reached max_runs_per_day",
    daily_run_limit: "The home's daily run limit was reached",
    daily_token_limit: "The home's daily token limit was reached",
    not_stored: "The event could not be written to disk",
    not_armed: "It was not armed",
    missing: "A request came without a credential",
    malformed: "A request came with a malformed credential",
    wrong: "A request came with a wrong credential",
    restored: "It was waiting in a backup that was restored",
    interrupted: "A restart cut the run off",
  }),
);

export const why = (reason) => REASONS.get(reason) ?? reason;

export const capital = (code) => code[0].toUpperCase() + code.slice(1).replaceAll("_", " ");

export const count = (n, noun) => `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;

/** Say in one line what came of a run. */
export const gist = (run) => why(run.reason) || run.notifications[0] || run.check || null;

/** Show a value from a file or an event. */
export function plain(value) {
  if (Array.isArray(value)) return value.map(plain).join(", ");
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}
