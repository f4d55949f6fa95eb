/* Small pictures for reports. */
#pragma once

#include <gst/gst.h>

/* Whether the elements that thumbnails need are installed. */
gboolean cuv_thumbnail_check (GError **error);
/* A JPEG of @frame, which is passing @pad, with its boxes, zones and lines
 * drawn in. NULL if it cannot be made. */
GBytes *cuv_thumbnail_take (GstPad *pad, GstBuffer *frame);
