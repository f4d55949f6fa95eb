/* Draws lines once, into a byte for each pixel, for figures that have too many
 * to paint them anew on every frame. */
#pragma once

#include "paint/batch.h"

/* Gives the pixels that a batch of @lines would paint. A line's `ink` is the
 * byte for its light part, and the next byte is for its edge. @pixels starts
 * zeroed. */
void cuv_layer_draw (uint8_t *pixels, int32_t width, int32_t height,
    const CuvShape *lines, guint n_lines, int32_t thickness);
