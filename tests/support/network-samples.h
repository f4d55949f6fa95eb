/* Small face networks, for tests that have no model. */
#pragma once

#include "support/onnx-graph.h"

/* Takes each bright square of about 12 pixels on a dark ground for a face, with
 * a confidence above 0.9. Its box has the side @box_side, and is centred on the
 * square within 3 pixels. With a side of 32 or more, OpenCV's usual overlap
 * threshold leaves one box for each. Landmarks lie inside the box. */
TestGraph *test_graph_new_spots (gint box_side);
/* The same as the bytes of an ONNX file. */
GBytes *test_network_spots (gint box_side);

/* Random weights and numbers of channels, and the operators in a random order.
 * Its scores spread around a half. */
TestGraph *test_graph_new_random (guint32 seed);
