"""Parameters, declared once with units and bounds, and checked with one clear message."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from neuromast_core.errors import InputError, unknown


class Parameters(BaseModel):
    """A set of settings. Each field's docstring gives its unit, and becomes its description."""

    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if given is None:  # a YAML key with nothing under it
            return {}
        if isinstance(given, Mapping):
            for key in given:
                if key not in cls.model_fields:
                    raise unknown("key", key, cls.model_fields)
        return given


Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], given: object, source: object) -> Model:
    """Build `model`, or name the first fault with its place in `source`."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        if fault["type"] == "value_error":
            problem = str(fault["ctx"]["error"])
        elif fault["type"] == "missing":
            problem = "a value is required"
        else:
            problem = f"{fault['msg']}, not {fault['input']!r:.60}"
        raise InputError(": ".join(filter(None, (str(source), place, problem)))) from None


def settings_in(nodes: Mapping[str, BaseModel], role: str, model: type[Model]) -> Model:
    """A role's settings, or the defaults if a user's node has the role with some of its own."""
    settings = nodes[role]
    return settings if isinstance(settings, model) else model()


def imported(path: str) -> Any:
    """The object that a user names as `package.module:Name`."""
    try:
        return resolve_name(path)
    except ModuleNotFoundError as error:
        raise InputError(
            f"cannot import '{path}' ({error}); install it, or put its folder on PYTHONPATH"
        ) from None
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"cannot import '{path}' ({error}); write it as package.module:Name"
        ) from None
