/* Watches a compositor. From GStreamer 1.28 our metas pass it unmoved, and
 * before that it drops other plugins' boxes. See marks.h. */
#pragma once

#include <gst/gst.h>

/* If @element mixes pictures, watches it for the rest of its life, unless that
 * is done already. */
void gst_cuda_vision_watch_mixer (GstElement *element);

/* As gst_cuda_vision_watch_find_missed_change(). */
const gchar *gst_cuda_vision_mixer_find_missed_change (GstElement *element);
