/* The lines of the log. */
#pragma once

#include <gst/video/video.h>
#include <json-glib/json-glib.h>

#include "events/moment.h"

JsonObject *gst_cuda_vision_json_describe_frame (
    GstBuffer *frame, const GstVideoInfo *info, CuvMoment moment);
/* @fields is an event or a message, such as `motion` or `clip`, with texts and
 * integers. */
JsonObject *gst_cuda_vision_json_describe_event (const GstStructure *fields);

/* Takes @json, adds @source unless that is empty, and ends with a newline. */
GString *gst_cuda_vision_json_write_line (
    JsonObject *json, const gchar *source);
