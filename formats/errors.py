"""The one exception that is meant for users."""


class CompoundryError(Exception):
    """Says what went wrong, where, and what to do about it. Shown without a traceback."""


class DryRun(CompoundryError):
    """A job was only checked, as asked, so the command can go no further."""
