// Calls that wait for an admin, and what became of those that this page has shown.

import { h } from "./dom.js";
import {
  actions,
  alert,
  answered,
  badge,
  button,
  doubt,
  empty,
  facts,
  runPath,
  time,
  whole,
} from "./parts.js";
import { t } from "./words.js";

export function view(panel, _data, linked) {
  const { approvals, ended_approvals: ended } = panel.overview;
  // A card stays where it is when its question ends, so that no other takes its place.
  // The one that a notification links to comes first.
  const first = approvals.find(({ id }) => id === linked) ?? ended[linked];
  for (const one of [first, ...approvals]) {
    if (one && !panel.cards.has(one.id)) panel.cards.set(one.id, one);
  }
  const all = [...panel.cards.values()].filter(Boolean);
  all.sort((a, b) => (b.id === linked) - (a.id === linked));
  return [
    Boolean(linked) && !panel.cards.has(linked) && doubt(t("ui_approval_gone")),
    all.map((approval) => card(panel, approval, approval.id === linked)),
    !all.length && empty(t("ui_no_approvals"), t("ui_no_approvals_help")),
  ];
}

function card(panel, approval, isLinked) {
  const key = `approval/${approval.id}`;
  const { busy, error, response } = panel.tasks.get(key) ?? {};
  const listed = panel.overview.approvals.find(({ id }) => id === approval.id);
  const ending = panel.overview.ended_approvals[approval.id]?.ending;
  const isAnswered = response && response.status !== "pending";
  const running = !ending && (busy || listed?.running || isAnswered);
  const open = running || (listed && !ending);
  const obstacle = open && !running && listed.obstacle;
  const answer = (service, primary) =>
    button(t(`button_${service}`), () => panel.start(key, service, { approval_id: approval.id }), {
      busy: running,
      primary,
      steady: true,
    });
  const close = () => {
    panel.cards.set(approval.id, null);
    panel.dismiss(key);
  };
  return h(
    "section.card",
    { "data-key": approval.id, "aria-label": approval.title, "aria-current": isLinked && "true" },
    h("h2", {}, approval.title),
    h("p.prompt", {}, t("ui_wants", { call: approval.summary })),
    facts(
      ["thought", approval.check],
      ["whole_call", whole(approval.input)],
      ["rule", h("code", {}, approval.rule)],
      ["expires", open && listed?.expires_at && time(panel, listed.expires_at)],
    ),
    h("a", { href: runPath(approval.decision_id) }, t("ui_open_run")),
    h(
      "div.live",
      { role: "status" },
      error && alert(error),
      obstacle ? doubt(obstacle) : response?.status === "pending" && alert(response.result),
      running && h("p", {}, badge("running")),
      ending && h("p", {}, badge(ending.status), ` ${ending.words} `, answered(panel, ending)),
      ending?.cause && alert(ending.cause),
      !open && !ending && h("p", {}, t("ui_approval_gone")),
    ),
    actions(
      open
        ? [answer("approve", true), answer("reject")]
        : button(t("ui_close"), close, { steady: true }),
    ),
  );
}
