"""Wire the parts of one config entry, from the lowest layer up."""

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant

from .audit.bus import Audit
from .audit.history import History
from .audit.own_contexts import OwnContexts
from .audit.pictures import PICTURES
from .brains import create_models
from .const import (
    CONF_FOLDER,
    CONF_MAX_CONCURRENT_RUNS,
    CONF_ONE_TAP_APPROVALS,
    DEFAULT_OPTIONS,
)
from .delivery.outbox import Outbox
from .delivery.recipients import Recipients
from .engine.acting import Acting
from .engine.budget import Budget
from .engine.buttons import Buttons
from .engine.call_check import CallCheck
from .engine.folder import Folder
from .engine.home_check import HomeCheck
from .engine.intake import Shared
from .engine.manager import TriggerManager
from .engine.mending import Mending
from .engine.pace import Pace
from .engine.scheduler import Scheduler
from .engine.stored import engine_store
from .engine.talks import Talks
from .engine.threads import Threads
from .engine.watchdog import Watchdog
from .incidents.alerts import Alerts
from .incidents.chronicle import Chronicle
from .incidents.following import Follower
from .incidents.loop import Incidents
from .incidents.news import News
from .incidents.receipts import Receipts
from .incidents.results import Results
from .runs.answers import Answers
from .runs.approvals import Approvals
from .runs.executor import Executor
from .runs.fixed import FixedDriver
from .runs.model import ModelDriver
from .runs.presses import Presses
from .runs.questions import Questions
from .runs.read_back import ReadBack
from .runs.store import RunStore
from .runs.targets import Targets
from .sources.roster import Roster
from .tools.base import ToolContext
from .tools.gate import Gate
from .tools.home import Home
from .util.words import set_home_language


class Parts:
    """Makes each part, and hands it the few below it that it uses."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        self.config = {**DEFAULT_OPTIONS, **entry.data, **entry.options}
        set_home_language(hass.config.language)
        self._hass = hass
        self._entry = entry
        self._models = create_models(hass, entry)
        self._store = engine_store(hass)
        self._own = OwnContexts()
        self.folder = Folder(hass.config.config_dir, self.config[CONF_FOLDER])
        self.roster = Roster()
        self.audit = Audit(hass, entry.entry_id)
        self.history = History(hass)
        self.pictures = hass.data[PICTURES]
        self.home = Home(hass)
        self.recipients = Recipients(hass, self.config)
        self.outbox = Outbox(
            hass,
            entry,
            self.recipients,
            self.audit,
            self.history,
            offers_replies=bool(self._models),
        )
        self.reports = self.outbox.reports
        self.budget = Budget(hass, self.config, self._store.table("tally"))
        renamed = self._store.table("renamed")
        context = ToolContext(
            hass, self.config, self.home, self.history, self.outbox.sent, self._own
        )
        self.gate = Gate(context, self.audit, renamed)
        self._targets = Targets(hass, self.roster, self._store.table("moved"))
        self.names = HomeCheck(
            hass, renamed, self.recipients, CallCheck(hass, self.gate, self._targets)
        )
        self._wire_incidents()
        self._wire_runs()
        self._wire_talks()
        self._wire_engine()

    def _wire_incidents(self) -> None:
        self._receipts = Receipts(self.roster, self.gate, self.recipients, self.outbox)
        self.chronicle = Chronicle(
            self._hass, self.audit, self.history, self.recipients, self._receipts
        )
        alerts = Alerts(self._hass, self.config, self.home)
        self.incidents = Incidents(
            self._hass,
            store=self._store,
            roster=self.roster,
            home=self.home,
            alerts=alerts,
            gate=self.gate,
            recipients=self.recipients,
            outbox=self.outbox,
            chronicle=self.chronicle,
        )
        self._follower = Follower(self._hass, self.incidents)
        self._results = Results(self.roster, self.incidents)
        self.news = News(alerts, self.gate, self.history, self.incidents)

    def _wire_runs(self) -> None:
        self.runs = RunStore(
            self._hass,
            store=self._store,
            audit=self.audit,
            history=self.history,
            home=self.home,
            roster=self.roster,
            news=self.news,
            receipts=self._receipts,
        )
        self.questions = Questions(
            self.home, self.gate, self.recipients, self.incidents, self.chronicle
        )
        executor = Executor(
            self._hass,
            audit=self.audit,
            home=self.home,
            roster=self.roster,
            gate=self.gate,
            runs=self.runs,
            questions=self.questions,
            news=self.news,
            receipts=self._receipts,
        )
        self.approvals = Approvals(
            self._hass, self.home, self.roster, self.incidents, self.chronicle, executor
        )
        self._read_back = ReadBack(
            self._hass,
            checks=self._store.table("check"),
            home=self.home,
            audit=self.audit,
            history=self.history,
            results=self._results,
        )
        self._fixed = FixedDriver(
            self._hass,
            self._entry,
            home=self.home,
            gate=self.gate,
            runs=self.runs,
            executor=executor,
            read_back=self._read_back,
            results=self._results,
            targets=self._targets,
        )
        self.model = ModelDriver(
            self._hass,
            models=self._models,
            home=self.home,
            history=self.history,
            gate=self.gate,
            runs=self.runs,
            executor=executor,
        )

    def _wire_talks(self) -> None:
        self.pace = Pace(self.audit, self.budget)
        threads = Threads(
            self.home, self.history, self.roster, self.incidents, self.outbox.sent
        )
        self.talks = Talks(
            self._hass,
            self._entry,
            audit=self.audit,
            own=self._own,
            roster=self.roster,
            runs=self.runs,
            budget=self.budget,
            pace=self.pace,
            threads=threads,
            model=self.model,
            answers=Answers(self.home, self.gate, self.outbox),
        )

    def _wire_engine(self) -> None:
        self.scheduler = Scheduler(
            self._hass,
            self._entry,
            slots=self.config[CONF_MAX_CONCURRENT_RUNS],
            store=self._store,
            audit=self.audit,
            own=self._own,
            roster=self.roster,
            runs=self.runs,
            budget=self.budget,
            news=self.news,
            model=self.model,
            fixed=self._fixed,
        )
        self._acting = Acting(
            self._hass,
            self._entry,
            roster=self.roster,
            runs=self.runs,
            results=self._results,
            fixed=self._fixed,
            read_back=self._read_back,
            mending=Mending(
                self.roster, self.incidents.register, self._store.table("tried")
            ),
            scheduler=self.scheduler,
        )
        presses = Presses(
            self._hass,
            self.roster,
            self.incidents,
            self._results,
            self.runs,
            self.outbox,
        )
        self.buttons = Buttons(
            self._hass,
            incidents=self.incidents,
            questions=self.questions,
            approvals=self.approvals,
            presses=presses,
            acting=self._acting,
            talks=self.talks,
            one_tap=bool(self.config.get(CONF_ONE_TAP_APPROVALS)),
        )
        shared = Shared(
            hass=self._hass,
            store=self._store,
            audit=self.audit,
            own=self._own,
            pictures=self.pictures,
            roster=self.roster,
            budget=self.budget,
            runs=self.runs,
            acting=self._acting,
            news=self.news,
            incidents=self.incidents,
            follower=self._follower,
        )
        self.triggers = TriggerManager(shared, self._entry.entry_id)
        self.watchdog = Watchdog(
            self._hass,
            store=self._store,
            folder=self.folder,
            names=self.names,
            home=self.home,
            gate=self.gate,
            recipients=self.recipients,
            outbox=self.outbox,
            triggers=self.triggers,
        )
