/* Another plugin's element that can move a picture, or lose its boxes. */
#pragma once

#include <gst/gst.h>

typedef struct
{
  GstElement *element;
  GstPad *sink, *src; /* the element's */
  gint may_obey_tag; /* atomic: it may have been told to turn the picture */
} GstCudaVisionMover;

typedef struct
{
  gint width, height, par_n, par_d;
} GstCudaVisionShape;

/* Of the pictures that pass @pad. Without caps, the size is 0. */
GstCudaVisionShape gst_cuda_vision_get_shape (GstPad *pad);

gboolean gst_cuda_vision_is_mover (GstElement *element);
/* Such as cudaupload and cudascale. */
gboolean gst_cuda_vision_is_cuda_transform (GstElement *element);

/* What it now does beyond scaling, such as "crops the picture", or NULL. */
const gchar *gst_cuda_vision_mover_find_change (
    const GstCudaVisionMover *mover);
