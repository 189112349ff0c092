"""Errors whose message is one sentence, fit to show to a user."""


class BioviewerError(Exception):
    """The base of every error that bad input can cause."""


class VideoError(BioviewerError):
    """A path cannot be read as a video."""


class LabelError(BioviewerError):
    """Labels cannot be read or saved."""


class SettingsError(BioviewerError):
    """A preset cannot be read."""


class NewerFile(BioviewerError):
    """The cause of an error when a file is sound, but from a later release."""


class Cancelled(BioviewerError):
    """The caller asked for the work to stop."""
