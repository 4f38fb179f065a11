"""The settings that, with the books and the dictionary, decide every count."""

from dataclasses import dataclass, replace
from typing import Any, TypedDict

from zhdb import parameters as p
from zhdb.base.rules import listed, require_choice, rule_of


class SettingChanges(TypedDict, total=False):
    """Settings that a caller names. One that is absent or None stays as it is."""

    segmenter: p.SegmenterSetting
    boundary: p.Boundary
    script: p.Script
    ignore: p.Ignore
    preset: p.Preset


@dataclass(frozen=True)
class Settings:
    segmenter: str = "adaptive"
    boundary: str = "punctuation"
    script: str = "as-is"
    ignore: tuple[str, ...] = ()

    @property
    def is_presegmented(self) -> bool:
        """Whether the text's own spaces divide its words, and so are no boundaries."""
        return self.segmenter == "spaces"

    def changed(self, changes: SettingChanges) -> "Settings":
        """These settings with a preset applied, and then each setting named beside it."""
        for name, value in changes.items():
            require_choice("setting", name, SettingChanges.__annotations__)
            if rule := rule_of(SettingChanges.__annotations__[name]):
                rule.check(value)
        named: dict[str, Any] = {k: v for k, v in changes.items() if v is not None}
        if preset := named.pop("preset", None):
            named = p.PRESETS[preset] | named
        if "ignore" in named:
            named["ignore"] = _checked_patterns(named["ignore"])
        return replace(self, **named)

    def __str__(self) -> str:
        options = f"--segmenter {self.segmenter} --boundary {self.boundary} --script {self.script}"
        return options + "".join(f" --ignore '{pattern}'" for pattern in self.ignore)


def _checked_patterns(patterns: p.Strings) -> tuple[str, ...]:
    from zhdb.base.patterns import checked_pattern  # `regex` is slow to load

    # Sorted, because their order makes no difference to the counts.
    return tuple(sorted({checked_pattern(x, "--ignore").pattern for x in listed(patterns) or ()}))
