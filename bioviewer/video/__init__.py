"""Frame-exact reading of video files and folders of images."""

from bioviewer.video.base import Reader, Video
from bioviewer.video.finding import find_videos
from bioviewer.video.opening import open_video

__all__ = ["Reader", "Video", "find_videos", "open_video"]
