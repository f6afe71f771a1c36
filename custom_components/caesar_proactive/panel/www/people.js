// The people page: each person's quiet hours.

import { loadForms } from "./frontend.js";
import { actions, alert, button, empty, muted, section } from "./parts.js";
import { TIME } from "./schedule.js";
import { choice, field, pair } from "./selectors.js";
import { html, when } from "./vendor/lit.js";
import { t } from "./words.js";

const USUAL = "22:00-07:00";

/** Home Assistant's pushes do not reload this page: they would undo the typing. */
export const loadsOnce = true;

export async function load(panel) {
  const [shown, hasForms] = await Promise.all([panel.ask("people"), loadForms(panel)]);
  return { ...shown, hasForms };
}

export function view(panel, { quiet_hours, people, hasForms }) {
  if (!people.length) return empty(t("ui_no_people"), t("ui_no_people_help"));
  return [
    section(t("ui_people_title"), muted(t("ui_people_help"))),
    people.map((person) =>
      section(person.name, hasForms ? hours(panel, person, quiet_hours) : t("ui_no_forms")),
    ),
  ];
}

/** `quiet_hours` is a window, false for none, or null for the home's. */
function hours(panel, person, ofHome) {
  if (person.file) {
    const own = person.quiet_hours || t("ui_hours_none");
    return html`<p>${t("ui_hours_by_hand", { hours: own, file: person.file })}</p>`;
  }
  if (!person.has_phone && person.quiet_hours === null) return muted(t("ui_no_phone"));
  const key = `hours/${person.entity_id}`;
  const { busy, error } = panel.tasks.get(key) ?? {};
  const typed = "typed" in person ? person.typed : person.quiet_hours;
  const change = (value) => {
    person.typed = value;
    panel.dismiss(key);
  };
  const save = async () => {
    const asked = panel.ask("set_hours", { person: person.entity_id, quiet_hours: typed });
    if ((await panel.run(key, asked)).error) return;
    person.quiet_hours = typed;
    panel.toast(t("ui_saved"));
    panel.requestUpdate();
  };
  const kinds = { home: null, own: typed || ofHome || USUAL, none: false };
  const ends = typed ? typed.split("-") : [];
  const end = (name, at) =>
    field(panel, {
      name,
      selector: TIME,
      required: true,
      value: ends[at],
      change: (time) => time && change(ends.with(at, time.slice(0, 5)).join("-")),
    });
  return [
    field(panel, {
      name: "hours",
      required: true,
      selector: choice(
        [
          ["home", ofHome ? t("ui_hours_home", { hours: ofHome }) : t("ui_hours_home_none")],
          ["own", t("ui_hours_own")],
          ["none", t("ui_hours_none")],
        ],
        { mode: "list" },
      ),
      value: Object.keys(kinds).find((kind) => kinds[kind] === typed),
      change: (kind) => kind && change(kinds[kind]),
    }),
    when(typed, () => pair(["hours_start", "hours_end"].map(end))),
    alert(error),
    when(typed !== person.quiet_hours, () =>
      actions(button(t("ui_save"), save, { busy, primary: true })),
    ),
  ];
}
