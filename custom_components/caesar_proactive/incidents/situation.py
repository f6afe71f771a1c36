"""What a plan is given beside the facts, and what it gives back."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from ..delivery.base import Notification
from . import wording
from .facts import Ending, Incident, Report
from .wording import Form

# A rule may read the time or the home, so what it denies is put to it again.
DENIED_SECONDS = 60


@dataclass(frozen=True, slots=True, kw_only=True)
class Situation:
    """The home as far as it matters to one incident."""

    addresses: Callable[[Sequence[str]], list[str]]
    """Gives the addresses of recipients; for none, of the default ones."""
    allows: Callable[[Form], bool]
    """Whether the gate lets this go out now."""
    quiet_until: Callable[[str], float]
    """Gives the end of an address's quiet hours, during them."""
    housemates: Collection[str] = ()
    """The phones that cannot answer a question."""
    is_silenced: bool = False
    """Whether its trigger is off, paused or snoozed."""
    has_actions: bool = False
    """Whether its trigger has actions of its own."""
    storm_until: float = 0
    """Until when the storm limits let nothing more of it sound."""
    is_flapping: bool = False
    """Whether that is because of its own entity."""
    busy_until: float = 0
    """Until when what the limits have left is kept for news and escalation."""
    obstacle: str | None = None
    """Why its question cannot be approved now."""

    def best_form(self, incident: Incident, now: float) -> Form | None:
        """Return the best way to say it that the gate allows."""
        return next(filter(self.allows, wording.forms(incident, now)), None)


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """What is to be done now. Whoever is named in neither list is left alone."""

    shown: Notification | None = None
    sound_to: Sequence[str] = ()
    quietly_to: Sequence[str] = ()
    withdraws: bool = False
    form: Form | None = None
    """What `shown` is made of, if that is not what was sent before."""
    spent: Sequence[Report] = ()
    """The reports that have had their turn, whether or not they go out."""
    is_round: bool = False
    """Whether its time to sound has come, even if all whom that concerns are asleep."""
    is_anew: bool = False
    """Whether this is news, so that earlier answers and steps no longer count."""
    steps: int = 0
    """How many steps of escalation have been taken then."""
    is_held: bool = False
    """Whether all of it waits, for a digest or for the end of quiet hours."""
    owed: Sequence[str] = ()
    """Those who slept through a round, and are still to be told."""
    listable_to: Sequence[str] = ()
    """Those of `sound_to` who have waited for it, and may get it with other news."""
    ending: Ending | None = None
    keeps_buttons: bool = False
    """Whether it is over, and its alert's own buttons still work."""
    next_at: float | None = None
    """When to look again, if nothing else changes."""
