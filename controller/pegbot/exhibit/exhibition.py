"""The loop. `run` owns the arm; `stop` and `pause` may be called from any thread."""

import queue
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Literal

from pegbot.core.clock import Clock
from pegbot.core.errors import Fault, Stopped
from pegbot.devices import panel
from pegbot.devices.gpio.contacts import Opening
from pegbot.exhibit.calendar import Calendar
from pegbot.exhibit.journal import Journal
from pegbot.exhibit.memory import Latch, Memory
from pegbot.exhibit.mover import Mover, Stage
from pegbot.exhibit.programme import Programme, Refused
from pegbot.exhibit.recovery import Recovery
from pegbot.exhibit.schedule import Schedule
from pegbot.exhibit.shows import Step
from pegbot.rig.model import Rig
from pegbot.rig.table import Elsewhere

State = Literal["playing", "waiting", "paused", "stopped", "fault", "recovery"]
_LAMPS: dict[State, panel.State] = {"playing": "moving", "waiting": "ready", "paused": "paused"}
_POLL = 0.05
_RECONNECT = 5.0
_LINGER = 8.0
"""Seconds that the arm waits over the pegs for a visitor's next move, before it parks."""


class Exhibition:
    def __init__(
        self,
        rig: Rig,
        stage: Stage,
        journal: Journal,
        memory: Memory,
        clock: Clock,
        *,
        live: bool,
        calendar: Calendar | None = None,
        beat: Callable[[], None] = lambda: None,
    ) -> None:
        self.rig, self.journal, self.memory, self.clock, self.live = (
            rig,
            journal,
            memory,
            clock,
            live,
        )
        self.mover = Mover(rig, stage, journal, memory, beat)
        self.programme = Programme(rig, memory, clock, live)
        self.schedule = Schedule(rig.exhibit, memory, clock, calendar or Calendar(), live)
        self.recovery = Recovery(rig, self.mover, journal, memory)
        self.panel = panel.Panel(rig.panel if live else None, self._stop_from_panel)
        self.moves = self.games = self.faults = 0
        self.offline: Fault | None = None
        """Why the device cannot be reached. It is tried again, and is not latched."""
        self.pause_ends = 0.0
        self._doing: tuple[State, str | None] = "waiting", None
        self._beat = beat
        self._jobs: queue.SimpleQueue[tuple[Callable[[], None], Future[None]]] = queue.SimpleQueue()
        self._next_try = clock.now()

    @property
    def state(self) -> tuple[State, str | None]:
        """The state, and a code for why."""
        if latch := self.memory.latch:
            return "stopped" if latch.code == "stopped" else "fault", latch.code
        if self.offline:
            return "fault", self.offline.code
        return ("recovery", self.memory.doubts[0]) if self.memory.doubts else self._doing

    @property
    def limp_in(self) -> float | None:
        """Seconds until a hold ends, if there is one."""
        if not self.mover.powered or not (self.memory.latch or self.memory.doubts):
            return None
        return max(self.mover.moved_at + self.rig.hold_seconds - self.clock.now(), 0)

    def run(self, until: Callable[[], bool]) -> None:
        """Go on until told; then finish the move, and park."""
        with self.at_work():
            while not until():
                self.step()
            if not self.memory.latch and not self.memory.doubts:
                self._guarded(self.park)

    @contextmanager
    def at_work(self) -> Iterator[None]:
        with self.panel:
            try:
                yield
            except BaseException:
                self.mover.arm.stop()
                raise
            finally:
                # Nothing would be left to end the hold.
                connection = self.mover.connection
                if self.mover.powered and not (connection and connection.limits_hold):
                    self.mover.let_go()
                self.mover.close()

    def step(self) -> None:
        """One move, or one look round."""
        self._beat()
        self.do_jobs()
        if not self._guarded(self._act):
            self.clock.sleep(_POLL)

    def stop(self, reason: str = "The stop button on the page was pressed.") -> None:
        self.mover.arm.stop(reason)
        self._latch(Stopped(reason))
        self.mover.arm.stop(reason)  # in case a clear came between the two

    def pause(self) -> None:
        """Taps during a pause do not lengthen it, so nobody can hold the table for ever."""
        if self.clock.now() >= self.pause_ends:
            self.pause_ends = self.clock.now() + self.rig.exhibit.pause_seconds

    def later(self, job: Callable[[], None]) -> Future[None]:
        """Have the loop do something between moves."""
        self._jobs.put((job, future := Future[None]()))
        return future

    def clear(self) -> None:
        """After a plain stop with the arm still holding, it carries on. Otherwise staff confirm."""
        memory, mover = self.memory, self.mover
        if blocked := self.panel.blocked:
            raise Refused("blocked", blocked)
        if not (latch := memory.latch):
            return
        if not mover.connection:
            raise Refused("offline", str(self.offline or "The arm is not connected yet."))
        known = Elsewhere.UNKNOWN not in mover.arm.table.places.values()
        if not memory.parked and not (
            latch.code == "stopped" and known and mover.arm.drive.engaged
        ):
            memory.doubt("fault")
        mover.arm.clear()
        # A stop that came in meanwhile must not be wiped out.
        with self.programme.lock:
            if memory.latch is latch:
                memory.latch = None
        self.journal.write(memory, "cleared")

    def _stop_from_panel(self, opening: Opening) -> None:
        if opening.input == "guard":
            self.memory.doubt("guard")
        self.stop(opening.reason)
        with suppress(Fault):
            self.journal.write(self.memory, "panel", message=opening.reason)

    def _latch(self, fault: Fault) -> None:
        with self.programme.lock:
            first = self.memory.latch
            # Nothing hides an earlier fault. As a new object, it outlasts a clear under way.
            worse = not first or (first.code == "stopped" and fault.code != "stopped")
            kept = first.model_copy() if first and not worse else Latch.of(fault)
            self.memory.latch = kept
            if not worse:
                return
            self.faults += fault.code != "stopped"
        with suppress(Fault):
            self.journal.write(self.memory, "latched", code=fault.code, message=str(fault))

    def _guarded(self, action: Callable[[], bool | None]) -> bool:
        try:
            return bool(action())
        except Fault as fault:
            self.fail(fault)
            return False

    def fail(self, fault: Fault) -> None:
        mover = self.mover
        # Connecting again gives up a link that may still reach some of the motors, to relax them.
        worth_keeping = mover.powered and fault.code != "link_lost"
        if not isinstance(fault, Stopped) and not worth_keeping:
            try:
                mover.look()
            except Fault:
                mover.connection, self.offline = None, fault
                self._next_try = self.clock.now() + _RECONNECT
                if self.memory.parked:
                    return
        mover.arm.stop()
        self._latch(fault)

    def do_jobs(self) -> None:
        while not self._jobs.empty():
            job, future = self._jobs.get()
            if not future.set_running_or_notify_cancel():
                continue
            try:
                job()
            except Refused as refusal:
                future.set_exception(refusal)
            except Fault as fault:
                self.fail(fault)
                future.set_exception(fault)
            else:
                future.set_result(None)

    def _act(self) -> bool:
        """Whether a move was made."""
        if not self.mover.connection and not self._connect():
            return False
        self.panel.show(_LAMPS.get(self.state[0], "stopped"))
        if self.memory.latch or self.memory.doubts:
            self._hold()
            return False
        step = self._choose()
        if not isinstance(step, Step):
            self._doing = step
            lingering = self.clock.now() - self.mover.moved_at < min(
                _LINGER, self.rig.hold_seconds / 2
            )
            if step != ("waiting", "visitor") or not lingering:
                self.park()
            return False
        self._doing = "playing", None
        self.mover.make(step, self.programme.note_made)
        self.moves += 1
        return True

    def _choose(self) -> Step | tuple[State, str]:
        if intent := self.memory.intent:
            return Step(intent.piece, intent.source, intent.target)
        if self.panel.pause_pressed():
            self.pause()
        if self.panel.start_pressed():
            self.pause_ends = 0
            self.programme.request()
        if shut := self.schedule.shut():
            self.programme.cancel()
            return "waiting", shut
        hot = self.mover.look().too_hot
        if hot or self.clock.now() < self.pause_ends:
            self.programme.hold_the_clock(_POLL)
            return "paused", "heat" if hot else "visitor"
        step = self.programme.next_step(self._log_game)
        return step if isinstance(step, Step) else ("waiting", step)

    def park(self) -> None:
        if intent := self.memory.intent:
            self.mover.make(
                Step(intent.piece, intent.source, intent.target), self.programme.note_made
            )
        self.mover.park()

    def _log_game(self, kind: str, **details: object) -> None:
        self.games += 1
        self.journal.write(self.memory, kind, **details)

    def _connect(self) -> bool:
        if self.clock.now() < self._next_try:
            return False
        self._next_try = self.clock.now() + _RECONNECT
        try:
            self.mover.connect()
        except Fault as fault:
            self.offline = fault
            return False
        self.note_connection()
        return True

    def note_connection(self) -> None:
        self.offline, self.mover.moved_at = None, self.clock.now()
        connection = self.mover.connection
        if connection and (connection.doubt or connection.powered) and not self.memory.doubts:
            self.memory.doubt("power_cut")

    def keep_holding(self) -> None:
        """For a caller that waits for a person instead of calling `step`."""
        self._guarded(lambda: self._hold() if self.mover.connection or self._connect() else None)

    def _hold(self) -> None:
        """Stopped or in doubt: keep the pose for as long as the rig allows, then go limp."""
        if self.memory.doubts:
            self.programme.cancel()
        if self.limp_in == 0 or (self.mover.look().too_hot and self.mover.powered):
            self.recovery.relax()
