// The trigger that is being edited. It outlives the panel, so that leaving loses nothing.

import { confirmed } from "./frontend.js";
import { t } from "./words.js";

let work = null;

addEventListener("beforeunload", (event) => work?.isDirty && event.preventDefault());

export const present = () => work;

/** Drop the work, unless it is unsaved and the user wants to keep it. */
export async function discard(panel) {
  const question = {
    title: t("ui_confirm_discard"),
    confirmText: t("ui_discard"),
    dismissText: t("ui_keep"),
  };
  if (work?.isDirty && !(await confirmed(panel, question))) return false;
  work = null;
  return true;
}

export async function begin(panel, given) {
  if (!(await discard(panel))) return false;
  work = { step: "what", grants: [], ask: true, doubts: [], is_editable: true, ...given };
  return true;
}

/** The work as the back end takes it. */
export const message = ({ trigger, text, trigger_id, revision, copy_of, grants, ask }) => ({
  ...(text === undefined ? { trigger } : { yaml: text }),
  ...{ trigger_id, revision, copy_of, ask },
  grants: grants.filter(({ service }) => service),
});

export const get = (value, path) => path.reduce((at, key) => at?.[key], value);

/** Return a copy with one value changed. What is left blank is removed, as is its emptied parent. */
export function set(parent, [key, ...rest], value) {
  const changed = rest.length ? set(parent?.[key], rest, value) : value;
  const isEmpty = typeof changed === "object" && !Object.keys(changed ?? {}).length;
  const isBlank = isEmpty || changed === undefined || changed === "";
  if (typeof key === "number") return (parent ?? []).with(key, changed ?? {});
  const { [key]: _, ...others } = parent ?? {};
  return isBlank ? others : { ...parent, [key]: changed };
}

/** A draft goes to the review, or else to the form with what is known of it. */
export const drafted = ({ doubts, unfinished }) => ({
  doubts,
  unfinished,
  step: unfinished ? "what" : "review",
});
