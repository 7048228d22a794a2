"""Many trials from one question: every combination of some settings, repeated."""
