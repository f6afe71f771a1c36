"""Give up the one-off triggers that are too old, and delete those that are over."""

from contextlib import suppress

from ..audit.bus import Audit, Trace
from ..delivery.base import Notification
from ..delivery.outbox import Outbox
from ..delivery.pending import Envelope
from ..delivery.recipients import Recipients
from ..engine.folder import Folder
from ..engine.manager import TriggerManager
from ..engine.once import LAPSED
from ..engine.runtime import TriggerRuntime
from ..errors import EditError
from ..incidents.facts import Incident
from ..incidents.register import Register
from ..incidents.wording import ORDINARY, trigger_tag
from ..runs.store import RunStore
from ..sources.base import MAX_WAIT_DAYS, Trigger
from ..tools.gate import Gate
from ..util.clock import now
from ..util.words import say
from .editor import Editor


class OneOffs:
    """A file that somebody wrote by hand is theirs to tidy."""

    def __init__(
        self,
        *,
        audit: Audit,
        folder: Folder,
        gate: Gate,
        recipients: Recipients,
        outbox: Outbox,
        register: Register,
        runs: RunStore,
        triggers: TriggerManager,
        editor: Editor,
    ) -> None:
        self._audit = audit
        self._folder = folder
        self._gate = gate
        self._recipients = recipients
        self._outbox = outbox
        self._register = register
        self._runs = runs
        self._triggers = triggers
        self._editor = editor

    async def review(self) -> None:
        """Look at each of them."""
        for trigger in [one for one in self._triggers.loaded.values() if one.once]:
            runtime = self._triggers.runtimes[trigger.id]
            lapses_at = runtime.once.lapses_at
            if not runtime.once.ending:
                is_timed = trigger.source.is_one_moment
                if lapses_at and lapses_at <= now() and not is_timed:
                    await self._give_up(runtime, trigger)
            elif self._folder.is_editors(trigger.id) and not self._is_busy(trigger.id):
                # If the file cannot be deleted now, it is tried again.
                with suppress(EditError):
                    await self._editor.delete({"trigger_id": trigger.id})

    async def _give_up(self, runtime: TriggerRuntime, trigger: Trigger) -> None:
        runtime.once.end(LAPSED)
        self._audit.write("trigger.lapsed", Trace(trigger.id))
        message = say("one_off_lapsed", limit=MAX_WAIT_DAYS)
        tag = trigger_tag(trigger.id, LAPSED)
        if self._gate.allows_notice(trigger.name, Trace(trigger.id)):
            self._outbox.send(
                Notification(tag, trigger.name, message, ORDINARY),
                self._recipients.resolve_or_default(trigger.recipients),
                Envelope(trace=Trace(trigger.id), keep=True, rings=True),
            )
        await runtime.update(runtime.trigger)

    def _is_busy(self, trigger_id: str) -> bool:
        incidents = self._register.of_trigger(trigger_id)
        return bool(self._runs.find(trigger_id)) or any(map(_needs_trigger, incidents))


def _needs_trigger(incident: Incident) -> bool:
    """Whether it has anything left to send or to be answered."""
    if incident.runs or incident.owed or not incident.told:
        return True
    terms = incident.terms
    follows = terms.has_buttons or terms.clear or terms.recovered or incident.question
    return bool(follows and not incident.ending)
