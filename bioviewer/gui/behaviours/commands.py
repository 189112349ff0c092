"""The Behaviour menu."""

from functools import partial

from bioviewer.gui.actions.command import Command, Menu
from bioviewer.gui.behaviours.suite import BehaviourSuite
from bioviewer.gui.models.display import Switch


def commands(suite: BehaviourSuite) -> Menu:
    session, scoring, folder, window = suite.session, suite.scoring, suite.folder, suite.window

    def has_folder() -> bool:
        return bool(folder.root)

    def can_score() -> bool:
        return scoring.is_possible

    def has_modifiers() -> bool:
        behaviour = scoring.ethogram.behaviour(scoring.selected.behaviour) if scoring.selected else None
        return bool(behaviour and behaviour.modifiers)

    def show_pairs(on: bool) -> None:
        session.display.set(Switch.PAIRS, on)
        session.display.set(Switch.TRAILS, not on)  # they would bury the pairs

    def exchange(suffix: str = "") -> None:
        from bioviewer.gui.behaviours.exchanging import export, import_boris

        scoring.write_down()
        export(session, folder, window, suffix) if suffix else import_boris(session, folder, window)

    return [
        Command(
            "discover",
            "Discover behaviours…",
            suite.show_gallery,
            ("Ctrl+G",),
            "creation",
            "Discover",
            "Find the behaviours that recur in this folder, and name each once",
            has_folder,
        ),
        Command(
            "find_similar",
            "Find more like this",
            suite.find_similar,
            ("Ctrl+T",),
            "magnify",
            tip="Search the folder for intervals like the selected one",
            enabled=lambda: scoring.selected,
        ),
        None,
        Command(
            "ethogram",
            "Edit the ethogram…",
            suite.edit_ethogram,
            ("Ctrl+B",),
            "format-list-bulleted",
            "Ethogram",
            "Define the behaviours and subjects, and their keys",
            has_folder,
        ),
        Command(
            "score_keys",
            "Score with keys",
            suite.use_keys,
            ("F9",),
            "keyboard-outline",
            "Score",
            "Score with the ethogram's keys, in place of the usual shortcuts",
            can_score,
            lambda: scoring.with_keys,
        ),
        Command("interval_start", "Start an interval here", suite.mark_start, ("[",), enabled=can_score),
        Command("interval_end", "End the interval here", scoring.mark_stop, ("]",), enabled=can_score),
        Command(
            "modifiers", "Set the event's modifiers…", suite.edit_modifiers, icon="tune-variant", enabled=has_modifiers
        ),
        Command(
            "delete_event",
            "Delete the event",
            scoring.delete_selected,
            icon="delete-outline",
            enabled=lambda: scoring.selected,
        ),
        None,
        Command("lanes", "Lanes", suite.show_lanes, ("Ctrl+L",), checked=lambda: suite.wants_lanes),
        Command(
            "pairs",
            "Pairs of trajectories",
            show_pairs,
            ("F12",),
            enabled=lambda: session.video and session.detections.settings.method == "default",
            checked=lambda: Switch.PAIRS in session.display,
        ),
        None,
        Command(
            "time_budget", "Time budget…", suite.show_budget, ("F10",), "chart-bar", "Time budget", enabled=has_folder
        ),
        Command("import_boris", "Import from BORIS…", exchange, enabled=has_folder),
        Command("export_boris", "Export a BORIS project…", partial(exchange, ".boris"), enabled=has_folder),
        Command("export_behaviours", "Export events as CSV…", partial(exchange, ".csv"), enabled=has_folder),
    ]
