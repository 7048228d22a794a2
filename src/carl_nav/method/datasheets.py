"""The rate of CARL's sensors."""

from carl_nav.method.navigator import STATUS_PERIOD
from neuromast_core import datasheets

SAMPLE_PERIOD = datasheets.SAMPLE_PERIOD  # s
SAMPLES = round(STATUS_PERIOD / SAMPLE_PERIOD)  # in each step
