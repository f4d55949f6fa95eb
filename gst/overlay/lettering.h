/* Text as coverage, drawn by Pango and kept for later frames. */
#pragma once

#include <glib.h>

typedef struct GstCudaVisionLettering GstCudaVisionLettering;

typedef struct
{
  gint width, height;
  guint8 coverage[];
} GstCudaVisionWords;

/* NULL if the plugin was built without Pango. */
GstCudaVisionLettering *gst_cuda_vision_lettering_new (void);
void gst_cuda_vision_lettering_free (GstCudaVisionLettering *lettering);

/* Chooses a size that suits the frame, and ends the validity of earlier words.
 */
void gst_cuda_vision_lettering_begin_frame (
    GstCudaVisionLettering *lettering, gint width, gint height);

/* One line, of the same height whatever the text. A long text is shortened. */
const GstCudaVisionWords *gst_cuda_vision_lettering_write (
    GstCudaVisionLettering *lettering, const gchar *text);
