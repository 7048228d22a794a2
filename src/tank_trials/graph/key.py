"""The secret that the hosts of a trial share, without which no other machine can arm a robot."""

import hmac
import os
import secrets
import time
from pathlib import Path
from typing import Any, Self

from neuromast_core.errors import InputError
from neuromast_core.files import held
from tank_trials.graph.stamps import SECOND

LIFE = 5 * SECOND  # of a signed request, which a stalled node must not obey when it wakes
SHORTEST = 32  # characters


def key_file() -> Path:
    folder = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    return Path(os.environ.get("NEUROMAST_KEY") or f"{folder}/neuromast/key").expanduser()


class Key:
    """Signs requests, and admits each signed request once. A trial on one host has no secret."""

    def __init__(self, secret: bytes = b"") -> None:
        self._secret = secret
        self._admitted: dict[str, int] = {}

    @classmethod
    def of(cls, hosts: dict[str, Any]) -> Self:
        """This user's, which is made on first use, if there are hosts."""
        if not hosts:
            return cls()
        file = key_file()
        file.parent.mkdir(parents=True, exist_ok=True)
        with held(file.parent):
            if not file.exists():
                file.touch(0o600)
                file.write_text(secrets.token_hex(SHORTEST) + "\n")
            key = cls.stored()
        if len(key._secret) < SHORTEST:
            raise InputError(f"the key in {file} is too short; delete it, and a new one is made")
        return key

    @classmethod
    def stored(cls) -> Self:
        return cls(key_file().read_bytes().strip() if key_file().is_file() else b"")

    @property
    def required(self) -> bool:
        return bool(self._secret)

    @property
    def fingerprint(self) -> str:
        return self._digest("fingerprint")

    def sign(self, service: str, request: Any) -> Any:
        request.signature.stamp = time.time_ns()
        request.signature.digest = self._digest_of(service, request)
        return request

    def refusal(self, service: str, request: Any) -> str:
        """Why a request must not be obeyed; empty if it may."""
        stamp, digest = request.signature.stamp, request.signature.digest
        genuine = hmac.compare_digest(digest.encode(), self._digest_of(service, request).encode())
        if self.required and not genuine:
            return "across hosts this needs the trial's key, which `neuromast` and its console use"
        if stamp and abs(age := time.time_ns() - stamp) > LIFE:
            return f"the request is {age / SECOND:.0f} s old; check the hosts' clocks"
        if self.required and stamp <= self._admitted.get(service, 0):
            return "the request has been heard before"
        self._admitted[service] = stamp
        return ""

    def _digest_of(self, service: str, request: Any) -> str:
        names = (name for name in request.get_fields_and_field_types() if name != "signature")
        return self._digest(
            repr((service, request.signature.stamp, *(getattr(request, name) for name in names)))
        )

    def _digest(self, text: str) -> str:
        return hmac.new(self._secret, text.encode(), "sha256").hexdigest()
