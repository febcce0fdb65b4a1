"""How a model describes itself. The window's controls, the command's options and the JSON follow from this."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from numbers import Integral, Real
from typing import Any, ClassVar, Self

from regapp.data import notation
from regapp.errors import FitError

AUTO = "auto"

LengthFormat = Callable[[float], str]
"""Writes a distance along x, which for dates is a duration."""


class Kind(Enum):
    WHOLE = auto()
    NUMBER = auto()
    LENGTH = auto()
    """A positive number in the units of x."""
    CHOICE = auto()
    SWITCH = auto()
    TEXT = auto()


@dataclass(frozen=True)
class Setting:
    """One field of a model. `label` names its control, and `option` its command option and JSON key."""

    name: str
    label: str
    kind: Kind
    tip: str
    option: str
    low: float = 0.0
    high: float = math.inf
    slider: tuple[float, float] | None = None
    """The slider's ends, where `low` and `high` will not do. A number's slider is logarithmic."""
    has_auto: bool = False
    choices: tuple[tuple[Any, str], ...] = ()
    hint: str = ""
    """What an empty field shows. A number with a hint may be None."""
    switched_on: float | None = None
    """For a number that 0 turns off: its value when first turned on."""
    inverted: bool = False
    """Whether a switch's label and option say the opposite of its field."""
    selects_model: bool = False
    """Whether giving the option is enough to choose this model."""
    is_general: bool = False
    """Whether it keeps its value when another model that has it is chosen."""
    is_folded: bool = False
    """Whether its control is kept off the first screen."""

    def check(self, value: Any) -> None:
        """Raises FitError unless the setting can take this value."""
        if self.has_auto and isinstance(value, str) and value == AUTO:
            return
        name = f"The {self.label.lower()}" if self.label.isascii() else self.label
        if self.kind is Kind.WHOLE:
            require_whole(name, value, int(self.low), int(self.high))
        elif self.kind in (Kind.NUMBER, Kind.LENGTH):
            is_off = self.switched_on is not None and isinstance(value, Real) and float(value) == 0
            if not (is_off or (value is None and self.hint)):
                require_positive(name, value)
                if not self.low <= value <= self.high:
                    raise FitError(f"{name} must be from {self.low:g} to {self.high:g}, not {value:g}.")
        elif self.kind is Kind.CHOICE:
            allowed = [choice for choice, _ in self.choices]
            if isinstance(value, bool | float) or value not in allowed:
                raise FitError(f"{name} must be one of {', '.join(map(str, allowed))}, not {value!r}.")
        elif self.kind is Kind.SWITCH and not isinstance(value, bool):
            raise FitError(f"{self.name} must be True or False.")
        elif self.kind is Kind.TEXT and not isinstance(value, str):
            raise FitError(f"{name} must be text, such as {self.hint!r}.")


@dataclass(frozen=True)
class Family:
    """Models that share a button in the window. `chooser` names the list of them, if there are several."""

    name: str
    title: str
    tip: str
    chooser: str = ""


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """The frozen settings of a model, with all that can be said of them without data."""

    kind: ClassVar[str]
    """The model's name in project files."""
    title: ClassVar[str]
    family: ClassVar[Family]
    settings: ClassVar[tuple[Setting, ...]]
    has_lens: ClassVar[bool] = False
    has_components: ClassVar[bool] = False

    def __post_init__(self) -> None:
        for setting in self.settings:
            setting.check(getattr(self, setting.name))

    def describe(self, length: LengthFormat = notation.number) -> str:
        """A few words for a legend."""
        return self.title

    def qualifiers(self) -> list[str]:
        """The general settings that are in force, a word or two each."""
        return []

    def describe_setting(self) -> str:
        """The setting that gives way when the data cannot support the model."""
        return f"{self.tuning_setting.label.lower()} {self.tuning}" if self.tuning_setting else self.describe()

    def identity(self) -> dict[str, Any]:
        """The keys of the JSON that say which model this is."""
        keys = {each.name if each.inverted else each.option.replace("-", "_"): each.name for each in self.settings}
        return {"model": self.family.name} | {key: getattr(self, name) for key, name in keys.items()}

    @property
    def tuning_setting(self) -> Setting | None:
        """The setting that governs flexibility: the one on Auto, or else the first that can be."""
        tunable = [each for each in self.settings if each.has_auto]
        on_auto = [each for each in tunable if getattr(self, each.name) == AUTO]
        return next(iter(on_auto or tunable), None)

    @property
    def tuning(self) -> Any:
        """The value of the tuning setting."""
        return getattr(self, self.tuning_setting.name) if self.tuning_setting else None

    @property
    def is_typed(self) -> bool:
        """Whether the user types the model, so that it may be incomplete for a moment."""
        return any(each.kind is Kind.TEXT for each in self.settings)

    @property
    def is_auto(self) -> bool:
        return bool(self.tuning == AUTO)

    def with_tuning(self, value: Any) -> Self:
        if not (setting := self.tuning_setting):
            return self
        if setting.kind is Kind.WHOLE and isinstance(value, float):
            value = int(value)
        return self.with_setting(setting, value)

    def with_setting(self, setting: Setting, value: Any) -> Self:
        return replace(self, **{setting.name: value})

    def with_general_settings(self, other: "ModelSettings") -> Self:
        """This model with those general settings of another that it has too."""
        general = {each.name for each in other.settings if each.is_general}
        return replace(self, **{each.name: getattr(other, each.name) for each in self.settings if each.name in general})

    def for_other_inputs(self) -> Self:
        """This model less its lengths, since a length in one column's units means nothing in another's."""
        lengths = [each for each in self.settings if each.kind is Kind.LENGTH]
        cleared: dict[str, Any] = {each.name: AUTO if each.has_auto else None for each in lengths}
        return replace(self, **cleared)


def require_whole(name: str, value: object, low: int, high: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise FitError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")


def require_positive(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise FitError(f"{name} must be a positive number, not {value!r}.")
