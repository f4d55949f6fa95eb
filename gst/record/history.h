/* The packets of one stream that a clip may yet need, oldest first. A packet
 * keeps its number when older ones go. */
#pragma once

#include "record/packet.h"

typedef struct
{
  GArray *packets;
  guint64 first; /* the oldest one's number */
  gsize size; /* in bytes */
} GstCudaVisionHistory;

void gst_cuda_vision_history_init (GstCudaVisionHistory *self);
void gst_cuda_vision_history_clear (GstCudaVisionHistory *self);

/* Holds a copy of @packet. */
void gst_cuda_vision_history_add (
    GstCudaVisionHistory *self, const GstCudaVisionPacket *packet);
/* NULL if it has gone or is still to come. Valid until the history changes. */
const GstCudaVisionPacket *gst_cuda_vision_history_get (
    const GstCudaVisionHistory *self, guint64 number);

/* The number of the last key packet that is not after @time, else of the oldest
 * key packet, else of the next packet to come. */
guint64 gst_cuda_vision_history_find_key (
    const GstCudaVisionHistory *self, GstClockTimeDiff time);

void gst_cuda_vision_history_drop_before (
    GstCudaVisionHistory *self, guint64 number);
/* Drops the oldest until @size is enough. Returns whether there were any. */
gboolean gst_cuda_vision_history_shrink (
    GstCudaVisionHistory *self, gsize size);
