/* From a video stream to frames that the plugin's elements take. */
#pragma once

#include <gst/video/video.h>

typedef struct
{
  guint n_threads; /* of a CPU decoder; 0 is its own choice */
  /* Any but the identity keeps the frames in system memory. */
  GstVideoOrientationMethod turn;
  gboolean avoids_gpu;
} CuvDecoding;

/* A floating bin with the pads `sink` and `src`. It takes one video stream,
 * encoded or raw. If the GPU can decode it, the frames stay there; if not, the
 * process says so once. */
GstElement *cuv_decoder_new (CuvDecoding decoding, GError **error);
/* Whether one of the GPU's decoders has been plugged anywhere in @bin. */
gboolean cuv_bin_decodes_on_gpu (GstElement *bin);
/* For a stream that gave no frame. A GPU's decoder refuses some only when it
 * reads them, or for lack of memory. Returns whether @decoding has changed, so
 * that another try may help. */
gboolean cuv_decoding_fall_back (CuvDecoding *decoding);
