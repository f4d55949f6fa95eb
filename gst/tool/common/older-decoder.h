/* Keeps nvcodec's older decoders from losing frames and their times. */
#pragma once

#include <gst/gst.h>

/* Leaves any other element as it is. */
void cuv_mend_older_decoder (GstElement *element);
