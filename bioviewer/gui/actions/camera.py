"""Labelling the video's camera motion."""

from bioviewer.gui.actions.command import Command
from bioviewer.gui.models.session import Session
from bioviewer.gui.wording import CAMERA_MOTIONS
from bioviewer.labels import edits
from bioviewer.vocabulary import CameraMotion


def commands(session: Session) -> list[Command | None]:
    labelling = session.labelling

    def motion_command(motion: CameraMotion) -> Command:
        key, name, meaning = CAMERA_MOTIONS[motion]
        return Command(
            f"camera_{motion}",
            name,
            lambda on: set_motion(session, motion if on else None),
            (key,),
            tip=meaning,
            enabled=lambda: labelling.labels,
            checked=lambda: bool(labelling.labels and labelling.labels.camera_motion is motion),
        )

    return [
        Command(
            "camera_suggested",
            "As suggested",
            lambda: set_motion(session, suggested_motion(session)),
            ("Shift+C",),
            tip="The engine's reading of the camera's motion; it is not a label until you accept it",
            enabled=lambda: suggested_motion(session),
        ),
        None,
        *map(motion_command, CAMERA_MOTIONS),
    ]


def suggested_motion(session: Session) -> CameraMotion | None:
    """None once the video has a label."""
    analysis, labels = session.detections.analysis, session.labelling.labels
    return analysis.suggested_camera_motion if analysis and labels and not labels.camera_motion else None


def set_motion(session: Session, motion: CameraMotion | None) -> None:
    if labels := session.labelling.labels:
        session.labelling.edit("set camera motion", edits.set_camera_motion(labels, motion))
        session.notice.emit(f"Camera motion: {CAMERA_MOTIONS[motion].name.lower() if motion else 'not labelled'}.")
