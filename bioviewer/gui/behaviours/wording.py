"""How events and their figures are put into words."""

from bioviewer.gui.wording import clock
from bioviewer.labels.model import Event

LEAST_SPEED = 0.05  # body lengths a second


def lasting(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def when(start: float, stop: float | None) -> str:
    return clock(start) if stop is None else f"{clock(start)} – {clock(stop)}"


def gait(speed: float, stride_frequency: float | None) -> str:
    travel, unit = (f"{speed:.2f} lengths/s", "strides") if speed >= LEAST_SPEED else ("on the spot", "cycles")
    return travel + (f" · {stride_frequency:.2f} {unit}/s" if stride_frequency else "")


def title_of(event: Event) -> str:
    modifiers = ", ".join(filter(None, event.modifiers))
    return f"{event.subject}: " * bool(event.subject) + event.behaviour + f" ({modifiers})" * bool(modifiers)


def describe(event: Event) -> str:
    return "\n".join(filter(None, (title_of(event), when(event.start, event.stop), event.comment)))
