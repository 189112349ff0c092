"""The demo: the report's Fig. 9, with all five movers at once."""

from pathlib import Path

import numpy as np

from bioviewer.files import data_folder
from bioviewer.labels import edits
from bioviewer.labels.model import Labels
from bioviewer.labels.storage import LabelStore
from bioviewer.labels.thinning import few_keyframes
from bioviewer.labels.track import Origin
from bioviewer.scenes import actors
from bioviewer.scenes.scene import Camera, Scene
from bioviewer.video import Video, open_video
from bioviewer.vocabulary import CameraMotion


def demo_scene() -> Scene:
    movers = [
        actors.pendulum(170 + 0j),
        actors.rolling_ball(900 + 120j, speed=-60),
        actors.bouncing_ball(50 + 440j, speed=40),
        actors.walker(330 + 440j, speed=72, height=230),
        actors.toy_car(880 + 526j, speed=-95),
    ]
    return Scene(movers, seconds=8, size=(960, 540), shelves=[(370, 940, 120)])


def demo_path() -> Path:
    return data_folder() / "demo" / "Demo.mp4"


def demo_video() -> Path:
    """The demo's file, rendered with its true labels the first time it is asked for."""
    path = demo_path()
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        scene = demo_scene()
        store = LabelStore(video := open_video(scene.write(path)))
        if not store.load().tracks:
            store.save(true_labels(scene, video))
    return path


def true_camera_motion(camera: Camera) -> CameraMotion:
    speeds = {CameraMotion.TRANSLATION: camera.pan, CameraMotion.ROTATION: camera.roll, CameraMotion.ZOOM: camera.zoom}
    motions = [motion for motion, speed in speeds.items() if speed] or [CameraMotion.NONE]
    return CameraMotion.MIXED if motions[1:] else motions[0]


def true_labels(scene: Scene, video: Video) -> Labels:
    """Every actor's track, and the camera's motion."""
    labels = edits.set_camera_motion(Labels.empty(video), true_camera_motion(scene.camera))
    for actor in scene.actors:
        boxes = np.array([scene.box(actor, frame) for frame in range(scene.frame_count)])
        frames = np.flatnonzero((boxes[:, 2:] >= 1).all(axis=1))
        keyframes = few_keyframes(frames, boxes[frames], Origin.IMPORTED)
        labels = edits.add_track(labels, actor.category, keyframes)
    return edits.set_checked(labels, 0, video.frame_count - 1, True)
