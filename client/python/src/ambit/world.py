"""A stream of ticks to one world, for blocking code and for asyncio."""

import itertools
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from ambit import _arrays
from ambit._closing import AsyncClosing, Closing
from ambit._declarations import ReplyHandle, WorldHandle
from ambit._fields import Fields
from ambit._guard import Guard
from ambit._library import lib
from ambit._schema import Key
from ambit._stream import Stream
from ambit.answers import Answers
from ambit.errors import AmbitError, Code, FailedPreconditionError, InvalidArgumentError, error_for
from ambit.events import NO_EVENTS, Due, Events, join_due, join_events, read_due, read_events
from ambit.queries import BaseQuery
from ambit.regions import Region
from ambit.reply import Reply
from ambit.tick import Tick

# Each ask adds a list of who is due. Past this many, they are joined, which bounds their size.
_MOST_NEWS_APART = 8


@dataclass(eq=False)
class _Sent:
    number: int
    queued: bool  # For poll() or wait(), rather than for the run() that sent it.
    handle: ReplyHandle = field(default_factory=ReplyHandle)
    result: Reply | tuple[Code, str] | None = None


class _News(NamedTuple):
    """What a reply says once only, and so must reach the caller even if that reply does not."""

    number: int
    events: Events
    due: Due
    recovered: bool
    ownership_begun: bool
    writer_lost: bool
    left_out: list[str]


class _BaseWorld(Stream[WorldHandle]):
    name: str

    def __init__(self, handle: WorldHandle, guard: Guard, timeout: float) -> None:
        super().__init__(handle, guard, "world")
        self.name = self._reader.text(Key.NAME)
        self._default_timeout = timeout
        self._numbers = itertools.count()
        self._unanswered: deque[_Sent] = deque()  # The library's own queue, in step with it.
        self._queued: deque[_Sent] = deque()
        self._news: deque[_News] = deque()
        self._has_failed = False

    @property
    def epoch(self) -> int:
        return self._read(Key.EPOCH)

    @property
    def in_flight(self) -> int:
        """How many results of send() are yet to be taken."""
        return len(self._queued)

    def tick(self, *, frame: int | None = None, time: float | None = None) -> Tick:
        """Makes an empty tick. See Tick.set_clock()."""
        self._check_open()
        tick = Tick(self.dimensions, self._guard)
        if frame is not None or time is not None:
            tick.set_clock(frame=frame, time=time)
        return tick

    def send(self, tick: Tick, *, timeout: float | None = None) -> None:
        """Sends a tick without waiting. Its result comes from poll() or wait(), in order."""
        self._send(tick, timeout, queued=True)

    def poll(self) -> Reply | None:
        """Returns or raises the oldest result of send(), if it has come. Never waits."""
        with self._guard.lock:
            self._check_open()
            oldest = self._queued[0] if self._queued else None
        return self._take(oldest) if oldest else None

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}{', closed' if self.closed else ''}>"

    def _poll_expected(self) -> Reply | None:
        self._check_open()
        if not self._queued:
            raise FailedPreconditionError("no tick is in flight")
        return self.poll()

    def _patience(self, timeout: float | None) -> float:
        # Results come in order, so the library's own deadline may be stuck behind a later one.
        return self._default_timeout if timeout is None else _arrays.seconds("timeout", timeout)

    def _tick_asking(self, query: BaseQuery | Region) -> Tick:
        tick = self.tick()
        tick.ask(query)
        return tick

    def _send(self, tick: Tick, timeout: float | None, *, queued: bool = False) -> _Sent:
        self._check_open()
        _arrays.instance("tick", tick, Tick)
        if tick._guard is not self._guard:
            raise InvalidArgumentError("tick: was made by another World")
        fields = Fields().duration(Key.TIMEOUT_MS, "timeout", timeout)
        with self._guard.lock:
            self._check_open()
            self._guard.sweep()
            # Ticks whose run() was cut short would otherwise fill max_in_flight.
            while self._unanswered and not self._unanswered[0].queued and self._receive():
                pass
            sent = _Sent(next(self._numbers), queued)
            try:
                self._unanswered.append(sent)
                if queued:
                    self._queued.append(sent)
                lib.ambit_world_send(self._handle, tick._handle, *fields.arguments())
                self._callbacks.keep(tick._note_sent())
            except BaseException:
                # Ctrl-C may have come before the call or after it.
                if self._out_of_step():
                    self._unanswered.pop()
                    if sent in self._queued:
                        self._queued.pop()
                else:
                    self._callbacks.keep(tick._note_sent())
                raise
        return sent

    def _out_of_step(self) -> bool:
        return self._reader.integer(Key.IN_FLIGHT) < len(self._unanswered)

    def _receive(self) -> bool:
        """Takes the oldest result from the library, if it has come. Needs the lock."""
        sent = self._unanswered[0]
        # Each step can be repeated, so that Ctrl-C between two loses nothing.
        if not sent.handle and sent.result is None:
            try:
                lib.ambit_world_poll(self._handle, sent.handle)
            except AmbitError as error:
                sent.result = (error.code, error.message)
            except BaseException:
                if not sent.handle and self._out_of_step():
                    sent.result = (Code.CANCELLED, "the tick failed, and its error was interrupted")
                raise
        if not sent.handle and sent.result is None:
            return False
        if sent.handle:
            sent.result = self._absorb(sent)
        else:
            self._has_failed = True
        self._unanswered.popleft()
        return True

    def _absorb(self, sent: _Sent) -> Reply:
        reply = Reply(sent.handle, self.dimensions)
        reader = reply._reader
        events, due = read_events(reader), read_due(reader)
        flags = (
            reader.flag(Key.RECOVERED),
            reader.flag(Key.OWNERSHIP_BEGUN),
            reader.flag(Key.WRITER_LOST),
        )
        # Only an outage leaves writes out, and one of its ticks fails first.
        left_out = reader.texts(Key.LEFT_OUT) if self._has_failed else []
        is_repeat = self._news and self._news[-1].number == sent.number
        if not is_repeat and (events is not NO_EVENTS or due or any(flags) or left_out):
            self._news.append(_News(sent.number, events, due, *flags, left_out))
        return reply

    def _take(self, sent: _Sent, *, with_news: bool = True) -> Reply | None:
        with self._guard.lock:
            self._check_open()
            while self._unanswered and self._unanswered[0].number <= sent.number:
                if not self._receive():
                    break
            answered = sent not in self._unanswered
            self._callbacks.collect()
        self._callbacks.run()
        if not answered:
            return None
        with self._guard.lock:
            if sent.queued:
                if not self._queued or self._queued[0] is not sent:
                    return self.poll()  # A callback or another thread took it.
                self._queued.popleft()
            if isinstance(sent.result, tuple):
                raise error_for(*sent.result)
            if sent.result and self._news:
                if with_news:
                    self._hand_over_news(sent.number, sent.result)
                elif len(self._news) > _MOST_NEWS_APART and not self._queued:
                    self._news.appendleft(self._take_news(sent.number))
            return sent.result

    def _hand_over_news(self, number: int, reply: Reply) -> None:
        news = self._take_news(number)
        reply.events, reply.due, reply.left_out = news.events, news.due, news.left_out
        reply.recovered, reply.writer_lost = news.recovered, news.writer_lost
        reply.ownership_begun = news.ownership_begun

    def _take_news(self, number: int) -> _News:
        """Takes the news of the ticks up to this one, as one."""
        ready: list[_News] = []
        while self._news and self._news[0].number <= number:
            ready.append(self._news.popleft())
        return _News(
            number,
            join_events([news.events for news in ready]),
            join_due([(news.events, news.due) for news in ready]),
            any(news.recovered for news in ready),
            any(news.ownership_begun for news in ready),
            any(news.writer_lost for news in ready),
            [message for news in ready for message in news.left_out],
        )


class World(_BaseWorld, Closing):
    """A stream of ticks to one world, which apply in the order sent. Threads may share it."""

    def run(self, tick: Tick, *, timeout: float | None = None) -> Reply:
        """Sends a tick and waits for its reply.

        If the wait is cut short the tick still applies, and its events come with the next reply.
        """
        sent = self._send(tick, timeout)
        return self._signal.wait(lambda: self._take(sent), self._patience(timeout))

    def ask(self, query: BaseQuery | Region, *, timeout: float | None = None) -> Answers:
        """Runs a tick of one query. Any events, and who is due, come with the next reply."""
        sent, patience = self._send(self._tick_asking(query), timeout), self._patience(timeout)
        return self._signal.wait(lambda: self._take(sent, with_news=False), patience)[0]

    def wait(self) -> Reply:
        """Waits for the oldest result of send()."""
        return self._signal.wait(self._poll_expected, None)

    def close(self) -> None:
        """Ends its watches, and abandons the ticks in flight. The world stays on the server."""
        self._close()


class AsyncWorld(_BaseWorld, AsyncClosing):
    """A World for asyncio. Tasks may share it, and each call may be cancelled."""

    async def run(self, tick: Tick, *, timeout: float | None = None) -> Reply:
        """As World.run()."""
        sent = self._send(tick, timeout)
        return await self._signal.wait_async(lambda: self._take(sent), self._patience(timeout))

    async def ask(self, query: BaseQuery | Region, *, timeout: float | None = None) -> Answers:
        """As World.ask()."""
        sent, patience = self._send(self._tick_asking(query), timeout), self._patience(timeout)
        reply = await self._signal.wait_async(lambda: self._take(sent, with_news=False), patience)
        return reply[0]

    async def wait(self) -> Reply:
        """As World.wait(). If it is cancelled, the result stays queued."""
        return await self._signal.wait_async(self._poll_expected, None)
