"""Take the press of one of an alert's own buttons. Each works once."""

from homeassistant.auth.models import User
from homeassistant.core import Context, HomeAssistant, callback
from homeassistant.util import dt as dt_util

from ..audit.bus import Trace
from ..const import TITLE
from ..delivery.base import Notification
from ..delivery.outbox import Outbox
from ..delivery.pending import Envelope
from ..delivery.registrations import phones_of
from ..incidents.facts import Incident
from ..incidents.loop import Incidents
from ..incidents.results import Results
from ..incidents.wording import ORDINARY
from ..sources.base import BUTTON, Occurrence
from ..sources.roster import Roster
from ..util.clock import now
from ..util.words import say
from .lasting import lasting_problem
from .run import Run
from .store import RunStore


class Presses:
    """Makes a run of each press, which the fixed driver then carries out."""

    def __init__(
        self,
        hass: HomeAssistant,
        roster: Roster,
        incidents: Incidents,
        results: Results,
        runs: RunStore,
        outbox: Outbox,
    ) -> None:
        self._hass = hass
        self._roster = roster
        self._incidents = incidents
        self._results = results
        self._runs = runs
        self._outbox = outbox

    @callback
    def take(
        self, incident: Incident, key: str, user: User | None, name: str | None
    ) -> Run | None:
        """Return the run of a button that the incident has, and that is unused."""
        if self._roster.stopped_by(incident.trigger_id, ()):
            self.turn_down(user, "button_waits")
            return None
        trigger = self._roster.triggers[incident.trigger_id]
        alert = trigger.alert
        button = next(
            (b for b in (alert.buttons if alert else ()) if b.key == key), None
        )
        if not button or key in incident.pressed or key not in incident.terms.buttons:
            self.turn_down(user)
            return None
        if incident.ending:
            triggers = self._roster.triggers.values()
            news = self._incidents.open_news()
            if problem := lasting_problem(self._hass, trigger, button, triggers, news):
                self.turn_down(user, "button_overtaken", name=problem)
                return None

        incident.pressed.append(key)
        cause = {
            "source_kind": BUTTON,
            "button": button.title,
            "user": name,
            "is_admin": bool(user and user.is_admin),
        }
        context = Context(user_id=user.id if user else None)
        run = Run.new(
            incident.trigger_id, Occurrence(dt_util.utcnow(), cause, None, context)
        )
        self._incidents.register.join(incident, run.id)
        self._runs.add_calls(run, [button.call], BUTTON, now())
        line = say("result_pressed", name=name or say("somebody"), button=button.title)
        if not incident.ending:
            self._incidents.take_on(incident, name)
        self._results.show(run.id, key, line)
        return run

    @callback
    def turn_down(
        self, user: User | None, why: str = "button_stale", **fills: str
    ) -> None:
        """Tell whoever pressed a button that nothing comes of it."""
        to = phones_of(self._hass, user.id) if user else []
        notice = Notification("stale-button", TITLE, say(why, **fills), ORDINARY)
        if to:
            self._outbox.send(notice, to, Envelope(trace=Trace(), rings=True))
