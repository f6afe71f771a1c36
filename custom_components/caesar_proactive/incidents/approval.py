"""One stored question to the owner, and the notifications that stand for it."""

from dataclasses import dataclass
import hashlib
import hmac

from homeassistant.core import HomeAssistant
from homeassistant.helpers.network import NoURLAvailableError, get_url

from ..audit.bus import TRACE, Trace
from ..brains.reply import Call
from ..const import DOMAIN, PANEL_PATH, TITLE
from ..delivery.pending import Button, Notification
from ..util.journal import Json
from ..util.store import Format

ONE_TAP_PATH = f"/api/{DOMAIN}/approval/{{approval_id}}/{{answer}}"
TOKEN_HEADER = "X-Approval-Token"


def digest(token: str) -> str:
    """Return what is stored in place of a one-tap token."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


@dataclass(slots=True)
class Approval:
    """The exact call that waits, and what ends the wait."""

    id: str
    trace: Trace
    call: Call
    entities: list[str]
    summary: str
    title: str
    rule: str
    expires_at: float
    raised_by: str | None
    token_digest: str | None = None
    running: bool = False

    def admits(self, token: str) -> bool:
        """Whether this is the token on its buttons."""
        return hmac.compare_digest(digest(token), self.token_digest or "")

    def question(
        self, hass: HomeAssistant, until: str, token: str | None
    ) -> Notification:
        """Return the notification that asks."""
        try:
            base = get_url(hass, prefer_external=True)
        except NoURLAvailableError:
            base = None
        buttons = tuple(
            Button(
                answer.title(),
                base + ONE_TAP_PATH.format(approval_id=self.id, answer=answer),
                {TOKEN_HEADER: token},
            )
            for answer in ("approve", "reject")
            if base and token
        )
        how = "Tap to answer" if base else f"Answer in the {TITLE} panel"
        return Notification(
            f"approval-{self.id}",
            f"Approve? {self.title}",
            f"It wants to run {self.summary}.\n{how} by {until}.",
            4,
            buttons=buttons,
            link=base and f"{base}/{PANEL_PATH}/approvals",
        )

    def answer(self, message: str, priority: int = 1) -> Notification:
        """Return the notification that replaces the question."""
        return Notification(f"approval-{self.id}", self.title, message, priority)


FORMAT = Format(
    Approval,
    *("id", "entities", "summary", "title", "rule", "expires_at", "raised_by"),
    *("token_digest", "running"),
    trace=TRACE,
    call=Format(Call, "tool", "input", "check"),
)


def from_version_1(old: Json) -> Json:
    """Migrate the store, which held a list."""
    return {f"approval//{row['id']}": row for row in old["approvals"]}
