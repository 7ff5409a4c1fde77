"""The way out, for a loop that this back end cannot handle."""


class NotFusable(Exception):
    """A loop cannot be one kernel. The message says why, and reads on from "it is left to XLA because"."""
