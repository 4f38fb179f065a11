"""The exceptions that zhdb raises on purpose."""


class ZhdbError(Exception):
    """A failure that the user can mend. The message names the cause and the way out.

    Raised as it is, it means that the store or the disk is at fault, and not the request.
    """


class BadRequestError(ZhdbError):
    """An argument, a query or an input file is wrong."""


class TooLargeError(BadRequestError):
    """The input is past a stated limit."""


class NotFoundError(ZhdbError):
    """The store, book, word or file that was named is not there."""


class ConflictError(ZhdbError):
    """The request is sound, but not for the store as it stands."""


class BusyError(ZhdbError):
    """Time ran out, waiting for another process or running a query."""


class MismatchError(ZhdbError):
    def __str__(self) -> str:
        return "The counts do not match the stored books. Run `zhdb rebuild` to mend them."
