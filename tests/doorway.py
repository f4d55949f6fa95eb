"""A drawn scene for counting: people go in and out of the yard's door."""

import cv2
import numpy as np

import yard

SPEED = 55  # pixels a second
FROM_LAWN = [(-30, 262), (330, 250), (398, 236), (400, 198)]
FROM_STREET = [(510, 266), (440, 254), (402, 236), (400, 198)]
TO_LAWN = [(400, 198), (398, 234), (350, 262), (-30, 268)]
# When each sets off, the way of the feet, and the colour of the coat.
PEOPLE = [
    (2, FROM_LAWN, (150, 90, 40)),
    (11, FROM_STREET, (50, 50, 190)),
    (16, TO_LAWN, (40, 190, 230)),
    (17, FROM_LAWN, (140, 50, 130)),
]
SECONDS = 30


def draw_person(picture, x, y, stride, coat):
    def limb(start, end, color, thickness):
        ends = [(round(x + dx), round(y - dy)) for dx, dy in (start, end)]
        cv2.line(picture, *ends, color, thickness, cv2.LINE_AA)

    for swing in (-stride, stride):
        limb((0, 42), (11 * swing, 4), (70, 35, 30), 9)
        limb((0, 70), (15 * swing, 46), coat, 7)
    limb((0, 68), (0, 48), coat, 21)
    limb((0, 90), (0, 90), yard.HAIR, 18)
    limb((0, 86), (0, 86), yard.SKIN, 14)


def frames(fps=yard.FPS):
    for index in range(SECONDS * fps):
        picture = yard.empty()
        for start, way, coat in PEOPLE:
            marks = np.cumsum([0, *np.hypot(*np.diff(way, axis=0).T)])
            gone = (index / fps - start) * SPEED
            if 0 <= gone <= marks[-1]:
                x, y = (np.interp(gone, marks, places) for places in np.transpose(way))
                draw_person(picture, x, y, np.sin(gone / 9), coat)
        yield picture
