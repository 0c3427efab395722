"""What makes a client, a world or a subscription a context manager."""

import asyncio
from collections.abc import Callable
from typing import Self

from ambit._waiting import in_thread


class Closing:
    close: Callable[[], None]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncClosing:
    _close: Callable[[], None]

    async def aclose(self) -> None:
        """As close() of the class that blocks."""
        await asyncio.wrap_future(in_thread(self._close))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()
