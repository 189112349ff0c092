"""The Survey menu."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from bioviewer.gui.actions import dialogs
from bioviewer.gui.actions.command import Command, Menu
from bioviewer.gui.models.session import Session
from bioviewer.gui.survey.summary import SummaryDialog
from bioviewer.gui.survey.table import VideoTable
from bioviewer.labels.project import Decision, Split
from bioviewer.survey.exports import EXPORTS, LABEL_EXPORTS
from bioviewer.survey.listing import Listing
from bioviewer.survey.reviewing import Order, Shelf, decided, keys_of
from bioviewer.survey.splitting import assigned
from bioviewer.survey.summary import read_labelled
from bioviewer.survey.watch import Watch


def commands(session: Session, table: VideoTable, window: QWidget) -> Menu:
    survey, stepping, running = session.survey, session.survey.stepping, session.survey.running

    def chosen() -> list[int]:
        """The video on screen, or else the table's selection."""
        return table.chosen if survey.current is None else [survey.current]

    def has_queue() -> bool:
        return bool(survey.ranking and (survey.shelves[Shelf.TO_REVIEW] & survey.in_camera()).any())

    def may_decide() -> bool:
        return stepping.may_decide if session.video else table.selectionModel().hasSelection()

    def decide(decision: Decision | None) -> None:
        if decision and session.video:
            stepping.decide(decision)
        elif survey.listing:
            # A video that has not been analysed must be read to be known.
            keys = keys_of(listing := survey.listing, session.project.value, chosen())
            session.run("Deciding…", lambda: list(keys), partial(mark, listing, decision))

    def mark(listing: Listing, decision: Decision | None, keys: list[tuple[str, str]]) -> None:
        if listing is survey.listing:
            session.project.edit("review", decided(session.project.value, keys, decision))

    def deciding(name: str, decision: Decision, keys: tuple[str, ...], icon: str, tip: str) -> Command:
        def holds() -> bool:
            return bool(survey.ranking and (videos := chosen()) and (survey.decisions[videos] == decision).all())

        short = f"{name.title()}  {keys[0].replace('Return', '↵')}"
        return Command(
            f"{name}_video", name.title(), lambda _: decide(decision), keys, icon, short, tip, may_decide, holds
        )

    def assign(split: Split) -> None:
        if listing := survey.listing:
            names = [listing.names[index] for index in chosen()]
            session.project.edit("change the split", assigned(session.project.value, names, split))

    def failed() -> list[int]:
        return [index for index in chosen() if survey.shelves[Shelf.TROUBLE][index]]

    def to_table() -> None:
        if session.video and survey.listing:
            session.set_video(None)
        elif session.video:
            survey.open(session.project.value.root if session.project.file else session.video.path.parent)

    return [
        Command("table", "Show the folder's table", to_table, ("Ctrl+Shift+T",), "view-list-outline", "Survey",
                enabled=lambda: session.video),
        Command("search", "Search the table", to_table, ("Ctrl+F",),
                enabled=lambda: survey.listing),
        Command("previous_video", "Previous video", partial(stepping.step, -1), ("PgUp",), "chevron-up",
                enabled=lambda: session.video),
        Command("next_video", "Next video", partial(stepping.step, 1), ("PgDown",), "chevron-down",
                enabled=lambda: session.video),
        None,
        Command("review", "Review, best first", partial(stepping.review, Order.BEST), ("Ctrl+Shift+R",),
                tip="Go through the detections and near misses, best first", enabled=has_queue),
        Command("review_doubtful", "Review, least certain first", partial(stepping.review, Order.LEAST_CERTAIN),
                enabled=has_queue),
        deciding("confirm", Decision.CONFIRMED, ("Return", "Enter", "F6"), "check", "There is an animal; go on"),
        deciding("reject", Decision.REJECTED, ("Shift+Return", "Shift+Enter", "F7"), "close", "There is none; go on"),
        deciding("unsure", Decision.UNSURE, ("Ctrl+Return", "Ctrl+Enter", "F8"), "help", "Set it aside; go on"),
        Command("undecide", "Clear the decision", partial(decide, None), enabled=may_decide),
        None,
        Command("pause_survey", "Pause the analysis", running.pause, ("Ctrl+Shift+P",), "pause",
                tip="Pause or resume the survey's analysis", checked=lambda: running.paused, checked_icon="play",
                enabled=lambda: survey.listing and not survey.exporting.doing),
        Command("relist", "Look for new videos", lambda: survey.open(survey.folder or Path()), ("Ctrl+Shift+L",),
                enabled=lambda: survey.folder),
        Command("retry", "Try a failed video again", lambda: running.retry(failed()), enabled=failed),
        None,
        Command("summary", "Summary and split…", partial(_sum_up, session, window), icon="table-large",
                short="Summary", tip="The survey as a data set, and its split", enabled=lambda: survey.listing),
        Command("to_train", "Put in the training set", partial(assign, Split.TRAIN), enabled=may_decide),
        Command("to_test", "Put in the test set", partial(assign, Split.TEST), enabled=may_decide),
        None,
        Command("stop_export", "Stop exporting", survey.exporting.stop, icon="close",
                enabled=lambda: survey.exporting.doing),
    ]  # fmt: skip


def export_commands(session: Session, window: QWidget) -> Menu:
    exporting = session.survey.exporting
    return [
        *(export_command(session, window, to) for to in EXPORTS if to not in LABEL_EXPORTS),
        None,
        Command(
            "confirmed_only",
            "Leave out what is not confirmed",
            partial(setattr, exporting, "confirmed_only"),
            checked=lambda: exporting.confirmed_only,
        ),
        None,
    ]


def export_command(session: Session, window: QWidget, to: str) -> Command:
    return Command(
        f"survey_{to}",
        f"{EXPORTS[to].title}…",
        partial(_export, session, window, to),
        enabled=lambda: session.survey.listing and not session.survey.exporting.doing,
    )


def _export(session: Session, window: QWidget, to: str) -> None:
    folder, kind = session.survey.folder, EXPORTS[to]
    assert folder
    # Timelapse looks for its results beside the videos; a folder of exports must not become part of the survey.
    name = f"{folder.name}-{'labels-' * (to in LABEL_EXPORTS)}{to}{kind.suffix}"
    suggestion = (folder if kind.suffix else session.project.value.root.parent) / name
    if path := dialogs.ask_to_save(window, f"Export: {kind.title}", suggestion):
        session.survey.exporting.start(to, path)


def _sum_up(session: Session, window: QWidget) -> None:
    def show(labelled: dict) -> None:
        if session.survey.listing is ranking.listing:
            SummaryDialog(session, labelled, window).open()

    if session.survey.ranking and session.labelling.save():
        ranking = session.survey.ranking
        session.run("Reading the labels…", lambda: read_labelled(ranking, Watch()), show)
