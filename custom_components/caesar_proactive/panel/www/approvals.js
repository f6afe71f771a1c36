// Calls that wait for the owner, and the answers given since the panel was opened.

import { h } from "./dom.js";
import { alert, badge, button, empty, facts, runPath, time } from "./parts.js";

export function view(panel) {
  const { approvals } = panel.overview;
  // An answered approval leaves the list, but its card stays to show the result.
  const answered = [...panel.tasks.values()].map((task) => task.approval).filter(Boolean);
  const all = [...new Map([...approvals, ...answered].map((one) => [one.id, one])).values()];
  all.sort((a, b) => a.expires_at.localeCompare(b.expires_at));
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
  const answer = (service) => () =>
    panel.start(key, service, { approval_id: approval.id }, { approval });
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
    ),
    h(
      "div.row.actions",
      {},
      open
        ? [
            button("Approve", answer("approve"), { busy, primary: true }),
            button("Reject", answer("reject"), { busy }),
          ]
        : button("Close", () => panel.dismiss(key)),
    ),
  );
}
