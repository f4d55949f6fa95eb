/* Which of GStreamer's elements put a codec into a kind of file. */
#pragma once

#include <gst/gst.h>

/* The muxer's name for the ending of @location, and for @video unless that is
 * NULL. */
const gchar *gst_cuda_vision_container_choose (
    const gchar *location, const GstCaps *video, GError **error);
gboolean gst_cuda_vision_container_is_matroska (const gchar *muxer);

/* Call it once the sound is linked to @muxer, and before any flows. */
void gst_cuda_vision_container_mend (GstElement *muxer);

/* What goes before the muxer for the sound @caps, in gst-launch's syntax. NULL
 * if the muxer cannot hold it and nothing decodes it. */
gchar *gst_cuda_vision_container_describe_sound (
    const gchar *muxer, const GstCaps *caps);
