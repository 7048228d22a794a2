"""From a recording to metrics and a report."""
