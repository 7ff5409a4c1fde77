"""Whole jobs, as a user starts them: `evolve`, and `check` and `calibrate`, which come before it."""

from ._calibrate import calibrate as calibrate, calibrated_settings as calibrated_settings
from ._check import check as check
from ._conducting import conduct as conduct, hand_over as hand_over, work_on as work_on
from ._evolve import evolve as evolve
