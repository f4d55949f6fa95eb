/* MOG2 (Zivkovic, 2004), with the masks of OpenCV's CPU version.
 * docs/algorithms/mog2.md explains it. */
#pragma once

#include "background/method.h"

extern const CuvBackgroundMethod cuv_mog2_method;
