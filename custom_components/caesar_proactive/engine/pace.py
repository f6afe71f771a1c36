"""How much the household may ask: the size, the rate and the home's daily limits."""

from collections import defaultdict

from homeassistant.core import callback

from ..audit.bus import Audit
from ..audit.sentences import why
from ..errors import RefusedError
from ..util.clock import now
from ..util.words import say
from .budget import Budget

MAX_TEXT = 1000
PER_MINUTE = 10
_MINUTE = 60


class Pace:
    """Admits a reply, a question or a call from Assist, and counts it as a run."""

    def __init__(self, audit: Audit, budget: Budget) -> None:
        self._audit = audit
        self._budget = budget
        self._times: defaultdict[str, list[float]] = defaultdict(list)

    @callback
    def admit(self, asker: str, text: str) -> None:
        """Count it, or raise `RefusedError`."""
        recent = [at for at in self._times[asker] if 0 <= now() - at < _MINUTE]
        if not text.strip():
            raise self.refusal("talk_empty")
        if len(text) > MAX_TEXT:
            raise self.refusal("talk_too_long")
        if len(recent) >= PER_MINUTE:
            raise self.refusal("talk_too_fast")
        if limit := self._budget.reached:
            raise self.refusal(limit)
        self._times[asker] = [*recent, now()]
        self._budget.spend(None, runs=1)

    @callback
    def refusal(self, reason: str) -> RefusedError:
        """Return the error for a request that is turned down, and note that."""
        self._audit.write_repeating("request.refused", "", reason)
        return RefusedError(say("talk_refused", reason=why(reason)))
