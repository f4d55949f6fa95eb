/* From a video stream to frames that the plugin's elements take. */
#pragma once

#include <gst/video/video.h>

typedef struct
{
  guint n_threads; /* of a CPU decoder; 0 is its own choice */
  /* Any but the identity keeps the frames in system memory. */
  GstVideoOrientationMethod turn;
} CuvDecoding;

/* A floating bin with the pads `sink` and `src`. It takes one video stream,
 * encoded or raw. If the GPU can decode it, the frames stay there; if not, the
 * process says so once. */
GstElement *cuv_decoder_new (CuvDecoding decoding, GError **error);
