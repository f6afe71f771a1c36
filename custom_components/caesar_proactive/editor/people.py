"""Set people's quiet hours, in a file of the editor's own."""

from pathlib import Path

from homeassistant.core import HomeAssistant

from ..config import writing
from ..delivery.recipients import Recipients
from ..engine.folder import Folder
from ..errors import EditError
from ..sources import schema
from ..util.journal import Json
from ..util.words import say
from .files import Files

# No trigger can have this id.
_NAME = "_people"


class People:
    """Hours that a file of somebody's own sets are shown, and left alone."""

    def __init__(
        self, hass: HomeAssistant, folder: Folder, recipients: Recipients
    ) -> None:
        self._hass = hass
        self._folder = folder
        self._recipients = recipients
        self._files = Files(folder.path, Path(hass.config.config_dir), _NAME)

    def show(self) -> Json:
        """Return the home's hours, and each person's."""
        reading = self._folder.reading
        ours = self._files.trigger.relative_to(self._folder.path).as_posix()
        reachable = self._recipients.choices()
        people = []
        for person in self._hass.states.async_all("person"):
            key = person.entity_id
            hours = reading.triggers.people.get(key)
            file = reading.people_files.get(key)
            people.append(
                {
                    "entity_id": key,
                    "name": person.name,
                    "has_phone": key in reachable,
                    "quiet_hours": (str(hours.window) if hours else False)
                    if file
                    else None,
                    "file": None if file == ours else file,
                }
            )
        home = reading.triggers.top.get("quiet_hours")
        return {"quiet_hours": home and str(home), "people": people}

    def write(self, person: str, hours: str | bool | None) -> None:
        """Give somebody hours, with False none, or with None the home's. It blocks."""
        files = self._files
        revision = files.revision()
        people = writing.as_data(files.read(files.trigger) or {}).get("people") or {}
        people.pop(person, None)
        if hours is not None:
            people[person] = {"quiet_hours": hours}
        text = writing.dump({"version": 1, "people": people})
        for mistake in schema.parse(files.as_read(files.trigger, text)).people_mistakes:
            raise EditError("invalid", say("hours_invalid", fault=mistake.msg))
        files.write(revision, text if people else None, None)
