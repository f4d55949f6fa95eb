/* Background subtraction by samples of colour and texture, with thresholds and
 * rates that each pixel tunes for itself. See docs/algorithms/adaptive.md. */
#pragma once

#include "background/method.h"

extern const CuvBackgroundMethod cuv_adaptive_method;
