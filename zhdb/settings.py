"""The settings that, with the books and the dictionary, decide every count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from zhdb.errors import ZhdbError, require_choice

SEGMENTERS = ("adaptive", "jieba", "maxprob", "maxmatch", "spaces")
BOUNDARIES = ("punctuation", "none")
SCRIPTS = ("as-is", "simplified")
PRESETS = {"classic": {"segmenter": "jieba", "boundary": "none"}}


class SettingChanges(TypedDict, total=False):
    """Settings that a caller names. One that is absent or None stays as it is."""

    segmenter: str | None
    boundary: str | None
    script: str | None
    ignore: Sequence[str] | None
    preset: str | None


@dataclass(frozen=True)
class Settings:
    segmenter: str = "adaptive"
    boundary: str = "punctuation"
    script: str = "as-is"
    ignore: tuple[str, ...] = ()

    def changed(self, changes: SettingChanges) -> "Settings":
        """These settings with a preset applied, and then each setting named beside it."""
        for name in changes:
            require_choice("setting", name, list(SettingChanges.__annotations__))
        named: dict[str, Any] = {k: v for k, v in changes.items() if v is not None}
        if preset := named.pop("preset", None):
            require_choice("preset", preset, PRESETS)
            named = PRESETS[preset] | named
        if "ignore" in named:
            named["ignore"] = _checked_patterns(named["ignore"])
        settings = replace(self, **named)
        require_choice("segmenter", settings.segmenter, SEGMENTERS)
        require_choice("boundary", settings.boundary, BOUNDARIES)
        require_choice("script", settings.script, SCRIPTS)
        return settings

    def __str__(self) -> str:
        options = f"--segmenter {self.segmenter} --boundary {self.boundary} --script {self.script}"
        return options + "".join(f" --ignore '{pattern}'" for pattern in self.ignore)


def _checked_patterns(patterns: str | Sequence[str]) -> tuple[str, ...]:
    import regex

    # Sorted, because their order makes no difference to the counts.
    unique = sorted({patterns} if isinstance(patterns, str) else set(patterns))
    for pattern in unique:
        try:
            regex.compile(pattern)
        except regex.error as error:
            raise ZhdbError(f"--ignore '{pattern}' is no regular expression: {error}.") from None
    return tuple(unique)
