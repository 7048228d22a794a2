"""The count of messages under way, by which lock-step knows that a step is over."""

from collections import Counter


class Ledger:
    """Exact only when every node is in this process and nothing else can reach them."""

    def __init__(self) -> None:
        self.subscribers: Counter[str] = Counter()
        self.under_way = 0
