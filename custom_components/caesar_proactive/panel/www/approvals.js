// Calls that wait for an admin, and what became of those that this page has shown.

import {
  actions,
  alert,
  answered,
  badge,
  button,
  doubt,
  empty,
  facts,
  runLink,
  time,
  whole,
} from "./parts.js";
import { html, nothing, repeat, when } from "./vendor/lit.js";
import { t } from "./words.js";

export function view(panel, _data, linked) {
  const { approvals, ended_approvals: ended } = panel.overview;
  // A card stays where it is when its question ends, so that no other takes its place.
  for (const one of [...approvals, ended[linked]].filter(Boolean)) {
    if (panel.closedCards.has(one.id) || panel.cards.some(({ id }) => id === one.id)) continue;
    const lastOpen = panel.cards.findLastIndex(({ id }) => listed(panel, id));
    panel.cards.splice(lastOpen + 1, 0, one);
  }
  // The one that a notification links to comes first.
  const all = panel.cards.toSorted((a, b) => (b.id === linked) - (a.id === linked));
  const isGone = linked && all[0]?.id !== linked && !panel.closedCards.has(linked);
  return [
    doubt(isGone && t("ui_approval_gone")),
    repeat(
      all,
      ({ id }) => id,
      (approval) => card(panel, approval, approval.id === linked),
    ),
    when(!all.length, () => empty(t("ui_no_approvals"), t("ui_no_approvals_help"))),
  ];
}

const listed = (panel, approvalId) => panel.overview.approvals.find(({ id }) => id === approvalId);

/** Return how a question stands, by the overview and by what the user has pressed. */
function standing(panel, id) {
  const { busy, error, response } = panel.tasks.get(`approval/${id}`) ?? {};
  const waiting = listed(panel, id);
  const ending = panel.overview.ended_approvals[id]?.ending;
  const isAnswered = response && response.status !== "pending";
  const isRunning = !ending && Boolean(busy || waiting?.running || isAnswered);
  const isOpen = isRunning || Boolean(waiting && !ending);
  const obstacle = isOpen && !isRunning && waiting.obstacle;
  const refusal = !obstacle && response?.status === "pending" && response.result;
  return { waiting, ending, isRunning, isOpen, obstacle, error: error || refusal };
}

const answers = (panel, id, busy) =>
  ["approve", "reject"].map((service) =>
    button(
      t(`button_${service}`),
      () => panel.start(`approval/${id}`, service, { approval_id: id }),
      {
        busy,
        primary: service === "approve",
        steady: true,
      },
    ),
  );

/** The buttons of a question that is still open, for its run's page. */
export function answering(panel, id) {
  const { isOpen, isRunning, obstacle, error } = standing(panel, id);
  return when(id && isOpen, () => [
    alert(error),
    doubt(obstacle),
    actions(answers(panel, id, isRunning)),
  ]);
}

function card(panel, approval, isLinked) {
  const { id, title } = approval;
  const { waiting, ending, isRunning, isOpen, obstacle, error } = standing(panel, id);
  const close = () => {
    panel.closedCards.add(id);
    panel.cards = panel.cards.filter((one) => one !== approval);
    panel.dismiss(`approval/${id}`);
  };
  return html`
    <ha-card role="region" aria-label=${title} aria-current=${isLinked ? "true" : nothing}>
      <h2>${title}</h2>
      <p class="prompt">${t("ui_wants", { call: approval.summary })}</p>
      ${facts(
        ["thought", approval.check],
        ["expires", isOpen && waiting?.expires_at && time(panel, waiting.expires_at)],
      )}
      <details ?open=${Object.keys(approval.input.data ?? approval.input).length > 0}>
        <summary>${t("ui_whole_call")}</summary>
        ${whole(approval.input)} ${facts(["rule", approval.rule])}
      </details>
      ${runLink(approval.decision_id)}
      <div class="live" role="status">
        ${alert(error)} ${doubt(obstacle)}
        ${when(isRunning, () => html`<p>${badge("running")}</p>`)}
        ${when(ending, () => html`<p>${ending.words} ${answered(panel, ending)}</p>`)}
        ${alert(ending?.cause)}
        ${when(!isOpen && !ending, () => html`<p>${t("ui_approval_gone")}</p>`)}
      </div>
      ${actions(isOpen ? answers(panel, id, isRunning) : button(t("ui_close"), close, { steady: true }))}
    </ha-card>`;
}
