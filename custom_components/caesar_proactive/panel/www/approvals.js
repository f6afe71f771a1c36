// Calls that wait for the owner, and what became of those that this page has shown.

import { h } from "./dom.js";
import { alert, badge, button, empty, facts, runPath, time } from "./parts.js";

export function view(panel) {
  // A card stays where it is when its question ends, so that no other takes its place.
  for (const one of panel.overview.approvals) {
    if (!panel.cards.has(one.id)) panel.cards.set(one.id, one);
  }
  const all = [...panel.cards.values()].filter(Boolean);
  if (all.length) return all.map((approval) => card(panel, approval));
  return empty(
    "Nothing is waiting for you",
    "A call appears here when a require_confirm rule in your policy covers it.",
  );
}

function card(panel, approval) {
  const key = `approval/${approval.id}`;
  const { busy, error, response } = panel.tasks.get(key) ?? {};
  const listed = panel.overview.approvals.some(({ id }) => id === approval.id);
  const open = busy || (listed && (!response || response.status === "pending"));
  const answer = (service) => () => panel.start(key, service, { approval_id: approval.id });
  const close = () => {
    panel.cards.set(approval.id, null);
    panel.dismiss(key);
  };
  return h(
    "section.card",
    { "data-key": approval.id, "aria-label": approval.title },
    h("h2", {}, approval.title),
    h("p.prompt", {}, approval.summary),
    facts(
      ["Rule", h("code", {}, approval.rule)],
      ["Expires", open && time(panel, approval.expires_at)],
      ["Asked by", h("a", { href: runPath(approval.decision_id) }, approval.decision_id)],
    ),
    h(
      "div.live",
      { role: "status" },
      error && alert(error),
      response && h("p", {}, badge(response.status), " ", response.result),
      !response &&
        !open &&
        h("p", {}, panel.overview.ended_approvals[approval.id] ?? "It is over."),
    ),
    h(
      "div.row.actions",
      {},
      open
        ? [
            button("Approve", answer("approve"), { busy, primary: true, steady: true }),
            button("Reject", answer("reject"), { busy, steady: true }),
          ]
        : button("Close", close, { steady: true }),
    ),
  );
}
