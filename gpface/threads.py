"""For programs that classify many pictures side by side."""

import cv2
from threadpoolctl import threadpool_limits


def use_one_thread_per_picture() -> None:
    """Turn off OpenCV's and BLAS's own pools, which would fight the program's threads."""
    cv2.setNumThreads(1)
    threadpool_limits(1)
