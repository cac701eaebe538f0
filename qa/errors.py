"""The errors that Candor raises. Each message says what happened and what to do."""


class CandorError(Exception):
    """Any failure that a user can act on."""


class InputError(CandorError, ValueError):
    """A question, setting or filter that cannot be used as given."""


class StoreError(CandorError):
    """An index that is missing, empty, busy or unusable."""


class ModelError(CandorError):
    """A model that cannot be found, fetched or run."""


class ReadError(CandorError):
    """A file whose text cannot be read. The message is the reason, without the file's name."""
