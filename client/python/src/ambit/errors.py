"""An exception for each status code."""

from typing import ClassVar

from ambit._constants import Code


class AmbitError(Exception):
    """What the server or the library refused, with its own message."""

    code: ClassVar[Code] = Code.UNKNOWN

    @property
    def message(self) -> str:
        """Starts with the field at fault, if there is one."""
        return str(self)


class CancelledError(AmbitError):
    code = Code.CANCELLED


class UnknownError(AmbitError):
    code = Code.UNKNOWN


class InvalidArgumentError(AmbitError, ValueError):
    code = Code.INVALID_ARGUMENT


class DeadlineExceededError(AmbitError, TimeoutError):
    code = Code.DEADLINE_EXCEEDED


class NotFoundError(AmbitError, LookupError):
    code = Code.NOT_FOUND


class AlreadyExistsError(AmbitError):
    code = Code.ALREADY_EXISTS


class PermissionDeniedError(AmbitError):
    code = Code.PERMISSION_DENIED


class ResourceExhaustedError(AmbitError):
    code = Code.RESOURCE_EXHAUSTED


class FailedPreconditionError(AmbitError):
    code = Code.FAILED_PRECONDITION


class ClosedError(FailedPreconditionError):
    """The client, world or subscription has been closed."""


class AbortedError(AmbitError):
    code = Code.ABORTED


class OutOfRangeError(AmbitError):
    code = Code.OUT_OF_RANGE


class UnimplementedError(AmbitError):
    code = Code.UNIMPLEMENTED


class InternalError(AmbitError):
    code = Code.INTERNAL


class UnavailableError(AmbitError, ConnectionError):
    code = Code.UNAVAILABLE


class DataLossError(AmbitError):
    code = Code.DATA_LOSS


class UnauthenticatedError(AmbitError):
    code = Code.UNAUTHENTICATED


_BY_CODE = {int(error.code): error for error in AmbitError.__subclasses__()}


def error_for(code: int, message: str) -> AmbitError:
    return _BY_CODE.get(code, UnknownError)(message)
