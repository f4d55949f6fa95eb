/* Makes GStreamer's demuxers give all that players show, at the same times. */
#pragma once

#include <gst/gst.h>

/* Call it before @source, a filesrc, starts. If the file is an MP4 file that
 * states its length, the demuxer will not know that, and it is written to
 * @duration before the first stream appears. */
void cuv_demuxing_keep_all_tracks (GstElement *source, GstClockTime *duration);
/* For each element that parsebin adds. With @for_copy, Matroska's streams are
 * timed by the file's own timestamps, and the reader must not seek. */
void cuv_demuxing_adjust (GstElement *element, gboolean for_copy);
/* The pad to link a stream of @sound to, so that each packet reaches @sink with
 * a time. @pipeline owns it. */
GstPad *cuv_demuxing_time_sound (GstElement *pipeline, const GstCaps *container,
    const GstCaps *sound, GstPad *sink);
