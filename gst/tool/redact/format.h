/* Gives an encoder one format and one segment, whatever changes in mid-file. */
#pragma once

#include <gst/gst.h>

/* @frames is a pad before a converter and scaler, and @filter the capsfilter
 * between that and the encoder. */
void cuv_keep_first_format (GstPad *frames, GstElement *filter);
