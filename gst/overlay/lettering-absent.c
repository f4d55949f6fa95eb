/* Stands in for lettering.c in a build without Pango. */
#include "overlay/lettering.h"

GstCudaVisionLettering *
gst_cuda_vision_lettering_new (void)
{
  return NULL;
}

void
gst_cuda_vision_lettering_free (GstCudaVisionLettering *lettering)
{
  g_assert_not_reached ();
}

void
gst_cuda_vision_lettering_begin_frame (
    GstCudaVisionLettering *lettering, gint width, gint height)
{
  g_assert_not_reached ();
}

const GstCudaVisionWords *
gst_cuda_vision_lettering_write (
    GstCudaVisionLettering *lettering, const gchar *text)
{
  g_assert_not_reached ();
}
