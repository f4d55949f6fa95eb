"""A drawn scene for the examples' tests and the manual's pictures: someone crosses a yard."""

import subprocess

import cv2
import numpy as np

WIDTH, HEIGHT, FPS = 480, 270, 10
SKIN, HAIR = (150, 185, 230), (35, 45, 70)


def empty():
    picture = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    picture[:] = np.linspace((225, 190, 150), (245, 235, 215), HEIGHT)[:, None]
    picture[190:] = (110, 150, 120)
    picture[50:205, 290:] = (150, 165, 195)
    picture[50:205:12, 290:] = (125, 135, 165)
    picture[90:205, 370:430] = (60, 85, 120)
    picture[110:200, 52:64] = (50, 70, 95)
    cv2.circle(picture, (58, 85), 45, (70, 125, 65), -1, cv2.LINE_AA)
    return picture


def draw_walker(picture, x):
    def blob(dx, y, width, height, color):
        cv2.ellipse(picture, (x + dx, y), (width, height), 0, 0, 360, color, -1, cv2.LINE_AA)

    for side in (-1, 1):
        blob(12 * side, 222, 9, 34, (70, 55, 50))
    blob(0, 168, 30, 46, (150, 90, 40))
    blob(0, 92, 27, 32, HAIR)
    blob(0, 98, 23, 29, SKIN)
    for side in (-1, 1):
        blob(10 * side, 92, 7, 5, (115, 145, 190))
        blob(10 * side, 86, 7, 1, HAIR)
        blob(10 * side, 93, 3, 2, HAIR)
    blob(0, 105, 4, 1, (105, 130, 180))
    blob(0, 114, 9, 2, (80, 80, 150))


def frames(*acts):
    """Yields BGR frames for acts such as ("empty", 3), ("walk", 2), which last so many seconds."""
    for act, seconds in acts:
        for x in np.linspace(120, 400, seconds * FPS, dtype=int):
            picture = empty()
            if act == "walk":
                draw_walker(picture, int(x))
            yield picture


def write(path, pictures, *options):
    """Encodes with ffmpeg, by default as H.264 with B-frames and a key frame every second."""
    raw = ["-f", "rawvideo", "-pix_fmt", "bgr24", "-s", f"{WIDTH}x{HEIGHT}", "-r", str(FPS)]
    h264 = ["-c:v", "libx264", "-preset", "veryfast", "-g", str(FPS), "-sc_threshold", "0"]
    output = [*(options or h264), "-pix_fmt", "yuv420p", f"file:{path}"]
    data = b"".join(picture.tobytes() for picture in pictures)
    subprocess.run(["ffmpeg", "-v", "error", *raw, "-i", "-", *output], input=data, check=True)
    return path
