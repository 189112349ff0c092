"""The labels' masks, in their categories' colours."""

from functools import lru_cache

import cv2
import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage

from bioviewer.gui import theme
from bioviewer.gui.overlays.canvas import Canvas
from bioviewer.labels.mask import Mask

FILL, RIM = 90, 235  # opacity


def paint_mask(canvas: Canvas, mask: Mask, colour: QColor) -> None:
    canvas.painter.save()
    canvas.painter.setTransform(canvas.to_screen, combine=True)
    canvas.painter.drawImage(QRectF(*mask.crop), _image(mask, colour.name()))
    canvas.painter.restore()


@lru_cache(maxsize=32)
def _image(mask: Mask, colour: str) -> QImage:
    pixels = mask.cropped().view(np.uint8)
    shades = 2 * pixels - cv2.erode(pixels, np.ones((3, 3), np.uint8), borderValue=0)
    image = QImage(shades.data, *mask.crop[2:], shades.strides[0], QImage.Format.Format_Indexed8)
    image.setColorTable([theme.faded(colour, opacity / 255).rgba() for opacity in (0, FILL, RIM)])
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
