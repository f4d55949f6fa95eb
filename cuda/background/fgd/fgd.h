/* FGD (Li, Huang, Gu and Tian, 2003), with the masks of OpenCV's CUDA version.
 * docs/algorithms/fgd.md explains it. */
#pragma once

#include "background/method.h"

extern const CuvBackgroundMethod cuv_fgd_method;

/* The last frame's change thresholds, as two packed pixels in back-end memory:
 * against the previous frame, and against the background image. */
const guint32 *cuv_fgd_get_thresholds (gconstpointer model);
