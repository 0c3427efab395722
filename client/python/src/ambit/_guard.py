import threading
from collections import deque
from collections.abc import Callable

from ambit._library import Uncopyable


class Guard(Uncopyable):
    """Makes a world or a subscription, with its ticks and watches, serve one thread at a time.

    The lock is never held while waiting.
    """

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._retired: deque[tuple[Callable[[int], None], int]] = deque()

    def retire(self, free: Callable[[int], None], pointer: int) -> None:
        """Frees a handle now or soon. The collector calls this anywhere, so it must not wait."""
        self._retired.append((free, pointer))
        self.sweep()

    def sweep(self) -> None:
        if self._retired and self.lock.acquire(blocking=False):
            try:
                while self._retired:
                    free, pointer = self._retired.popleft()
                    free(pointer)
            finally:
                self.lock.release()

    def __del__(self) -> None:
        self.sweep()
