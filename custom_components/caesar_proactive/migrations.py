"""Every step from an older stored format to the next.

A step works on plain rows and knows no class, so it stays true when the classes change.
Format 1 is release 0.1's, and format 2 is release 0.2's.
"""

from typing import Any

from homeassistant.util import dt as dt_util

type Json = dict[str, Any]

_NTFY = "ntfy"
_RING_SECONDS = 300
_PHONE_SNOOZE_SECONDS = 3600


def _state_from_1(old: Json) -> Json:
    rows = {f"home//{key}": old[key] for key in ("paused", "folders")}
    rows["tally//proactive"] = old["tally"]
    unknown = {"restored": False, "stamp": None, "apart": 0, "apart_since": None}
    for owner, record in old["triggers"].items():
        memory = record["memory"]
        trace = {"trigger_id": owner, "decision_id": "", "context": None}
        tables = {
            "setting": {key: record[key] for key in ("switched_on", "snoozed_until")},
            "memory": {key: memory[key] for key in ("about", "next_fire")},
            "watch": {key: one | unknown for key, one in memory["watches"].items()},
            "cooldown": record["cooldowns"],
            "delivery": record["deliveries"],
            # It remembered of an alert only that it was to be cleared.
            "incident": {
                tag: _incident_in_2(tag, trace, entity_id) | {"clear": True}
                for entity_id, tags in record["alerts"].items()
                for tag in tags
            },
            "job": {job["trace"]["decision_id"]: job for job in record["jobs"]},
        }
        for key, job in tables["job"].items():
            rows[f"body//{key}"] = job["occurrence"].pop("data")
            job["occurrence"] |= {"since": None, "picture": None}
            job |= {"counted": False, "gathers_until": None}
        for kind, table in tables.items():
            rows |= {f"{kind}/{owner}/{key}": row for key, row in table.items()}
        rows[f"tally//{owner}"] = record["tally"]
    return rows


def _approvals_from_1(old: Json) -> Json:
    return {
        f"incident//{row['id']}": _incident_in_2(
            f"approval-{row['id']}", row["trace"], row["raised_by"]
        )
        | {
            "id": row["id"],
            "digests": [row["token_digest"]] if row["token_digest"] else [],
            "question": row | {"runs": [row["trace"]["decision_id"]]},
        }
        for row in old["approvals"]
    }


def _incident_in_2(tag: str, trace: Json, entity_id: str | None) -> Json:
    words = {"tag": tag, "title": "", "message": "", "priority": 3, "labels": []}
    return {
        "id": tag,
        "trace": trace,
        "words": words | {"buttons": [], "link": None, "picture": None},
        "entities": [entity_id] if entity_id else None,
        **{key: [_NTFY] for key in ("recipients", "told")},
        **{key: [] for key in ("escalate", "digests", "names")},
        **dict.fromkeys(("opened_at", "escalated", "in_flight", "count"), 0),
        **dict.fromkeys(("critical", "clear", "has_buttons"), False),
        **dict.fromkeys(("owed", "answer", "snoozed_until", "question")),
    }


def _state_from_2(old: Json) -> Json:
    rows = {}
    # A phone's Snooze, of an hour, was also noted on the entity. Its incident has it.
    soon = dt_util.utcnow().timestamp() + _PHONE_SNOOZE_SECONDS
    ends = (r["snoozed_until"] for n, r in old.items() if n.startswith("incident/"))
    snoozes = [end for end in ends if end and end <= soon]
    for name, row in old.items():
        kind = name.partition("/")[0]
        if kind == "incident":
            rows[f"incident//{row['id']}"] = _incident_from_2(row)
            continue
        rows[name] = row
        if kind == "watch":
            row |= {"is_deferred": False, "blind_since": None}
        elif kind == "member":
            row["is_reminder"] = False
        elif kind == "job":
            row["occurrence"]["is_reminder"] = False
            row["reported"] = row["alerted"]
            row |= {"owed": [], "fixed": [], "acts_at": None, "refusal": None}
        elif kind == "snooze" and row in snoozes:
            del rows[name]
    return rows


def _incident_from_2(old: Json) -> Json:
    """Turn flags into facts. Its trigger will say what its entities must do."""
    now = dt_util.utcnow().timestamp()
    asked = old["question"]
    words = old["words"]
    owed = old["owed"]
    opened_at = old["opened_at"] or now
    is_told = bool(old["told"])
    is_owed = bool(owed and (owed["rings"] or not is_told))
    report = {
        "trace": old["trace"],
        "about": "question" if asked else "alert",
        "notification": words,
        "happened_at": now if is_owed and is_told else opened_at,
        "due_at": max(owed["at"], opened_at) if owed else opened_at,
        "send": "first",
        "was_judged": True,
        "was_sent": not is_owed,
        **dict.fromkeys(("is_reminder", "follows_alert", "needs_grant"), False),
        **dict.fromkeys(("needs_match", "is_past_limit"), False),
    }
    has_words = bool(words["message"])
    shown = dict(words)
    if old["answer"]:
        shown["message"] = f"{old['answer']}\n{words['message']}"
    elif old["has_buttons"] or asked:
        shown["buttons"] = [{"label": "", "path": "", "token": "", "for_admins": False}]
    entities = old["entities"] or []
    return {
        "id": old["id"],
        "trigger_id": old["trace"]["trigger_id"],
        "trace": old["trace"],
        "opened_at": opened_at,
        "terms": {
            "name": asked["title"] if asked else words["title"],
            "recovered": None,
            "buttons": {},
            "ring_seconds": _RING_SECONDS if old["critical"] and not asked else 0,
            **{key: old[key] for key in ("recipients", "critical", "clear")},
            **{key: old[key] for key in ("has_buttons", "escalate")},
        },
        "is_aside": False,
        "match": None,
        "entities": dict.fromkeys(entities),
        "subject": entities[0] if entities and not (asked or old["count"]) else None,
        "fills": {},
        "results": {},
        "has_new_results": False,
        **{key: [] for key in ("failures", "pressed", "call_digests")},
        "runs": [] if asked else [old["trace"]["decision_id"]],
        "reports": [report] if has_words and (is_told or owed) else [],
        "storm": {"count": old["count"], "names": old["names"]}
        if old["count"]
        else None,
        "question": asked
        and asked
        | {
            "seconds": asked["expires_at"] - opened_at,
            "excused": [],
            "is_fixed": False,
        },
        "answer": old["answer"]
        and {"line": old["answer"], "by": None, "until": old["snoozed_until"]},
        "ending": None,
        "told_at": opened_at if is_told else None,
        # It has not rung for some time, but an update is no reason to ring at once.
        "rang_at": now if is_told else None,
        "body": words if has_words and is_told else None,
        "shown": shown if is_told else None,
        **{key: old[key] for key in ("told", "escalated", "digests", "in_flight")},
    }


def _state_from_3(rows: Json) -> Json:
    """Add digests and people's hours. So far, all waited for the same moment."""
    for name, row in rows.items():
        if name.startswith("incident/"):
            row |= {"listed": [], "owed": [], "named": [], "times": 1}
            row["was_held"] = not row["told"]
            row["terms"] |= {"digest": None, "is_punctual": False}
            for report in row["reports"]:
                report["is_test"] = False
            if row["question"]:
                row["question"] |= {"recipients": [], "asked_from": None}
    return rows


def _outbox_from_1(old: Json) -> Json:
    """Its notifications were all ntfy's, and in its terms."""
    for row in old["parcels"]:
        was = row["notification"]
        was |= {"tag": was["sequence_id"], "link": was["click"], "picture": None}
        was |= {"labels": was["tags"], "buttons": was["actions"]}
        for button in was["buttons"]:
            button["path"] = button["url"].rpartition("/api/caesar_proactive/")[2]
            button["token"] = button["headers"]["X-Approval-Token"]
            button["for_admins"] = True
        row |= {"address": _NTFY, "replaces": True, "heard": False, "held": False}
        row["envelope"] = {
            "trace": row["trace"],
            "about": "",
            "critical": row["keep"] and was["priority"] == 5,
            "keep": row["keep"],
            "pinned": False,
            "rings": False,
        }
    return {f"pending//{r['notification']['tag']} {_NTFY}": r for r in old["parcels"]}


def _outbox_from_2(rows: Json) -> Json:
    """Store whether each is to sound, which other flags used to imply."""
    for row in rows.values():
        row["sound"] = "once"
        if row["replaces"] and row["envelope"]["rings"]:
            row["sound"] = "again"
        elif row["replaces"] and row["notification"]["priority"] < 3:
            row["sound"] = "none"
        row["fell_back"] = row["failures"] > 0
        row["failing_since"] = row["created"] if row["failures"] else None
        happened_at = row["created"] if row["held"] else None
        row["envelope"] |= {"happened_at": happened_at, "due_at": row["created"]}
    return rows


def _outbox_from_3(rows: Json) -> Json:
    for name, row in rows.items():
        if name.startswith("pending/"):
            row["envelope"] |= {"is_awaited": False, "items": []}
    return rows


def _history_from_1(page: Json) -> Json:
    blank: Json = {"steps": [], "answers": {}, "deliveries": {}}
    rows = {f"run//{run['decision_id']}": run | blank for run in page["summaries"]}
    for key, details in page["details"].items():
        for index, message in enumerate(details.pop("messages")):
            rows[f"message/{key}/{index}"] = message
        rows[f"details//{key}"] = details
    return rows


def _history_from_2(rows: Json) -> Json:
    for name, row in rows.items():
        if name.startswith("run/"):
            row["request"] = None
    return rows


def _history_from_3(rows: Json) -> Json:
    for name, row in rows.items():
        if name.startswith("run/"):
            row["incident"] = {}
    return rows


STATE = (_state_from_1, _state_from_2, _state_from_3)
APPROVALS = (_approvals_from_1, _state_from_2, _state_from_3)
OUTBOX = (_outbox_from_1, _outbox_from_2, _outbox_from_3)
HISTORY = (_history_from_1, _history_from_2, _history_from_3)
