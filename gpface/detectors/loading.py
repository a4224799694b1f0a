"""Chooses a detector."""

import logging

from gpface.detectors import Detector
from gpface.detectors.any_angle import YuNetAtAnyAngle
from gpface.detectors.builtin import Builtin
from gpface.detectors.yunet import YuNet
from gpface.detectors.yunet_file import load_yunet
from gpface.errors import DetectorUnavailableError
from gpface.settings import Settings

logger = logging.getLogger(__name__)


def load_detector(settings: Settings) -> Detector:
    """Only `yunet` without a path can make a connection."""
    if settings.detector == "builtin" or (
        settings.detector == "auto" and not settings.detector_path
    ):
        return Builtin()
    try:
        return YuNetAtAnyAngle(YuNet(load_yunet(settings.detector_path, settings.cache)))
    except DetectorUnavailableError as error:
        if settings.detector == "yunet":
            raise
        logger.warning("Using the built-in detector. %s", error)
        return Builtin()
