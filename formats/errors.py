"""The one exception that is meant for users."""


class CompoundryError(Exception):
    """Says what went wrong, where, and what to do about it. Shown without a traceback."""
