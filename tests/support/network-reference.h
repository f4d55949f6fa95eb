/* Runs an ONNX file operator by operator in doubles, with nothing fused. */
#pragma once

#include "network/face-finder.h"

/* An array with the CuvFace of every cell, before any threshold. @frame is in
 * ordinary memory. */
GArray *test_network_reference (GBytes *model, const CuvFrame *frame);
