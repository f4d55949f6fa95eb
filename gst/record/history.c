/* Holds packets, and finds where decoding can start. */
#include "record/history.h"

/* What GStreamer and we spend on a packet besides its data. */
#define OVERHEAD 512

static gsize
size_of (const GstCudaVisionPacket *packet)
{
  return gst_buffer_get_size (packet->buffer) + OVERHEAD;
}

static void
clear_packet (gpointer data)
{
  GstCudaVisionPacket *packet = data;

  gst_buffer_unref (packet->buffer);
  gst_caps_unref (packet->caps);
}

void
gst_cuda_vision_history_init (GstCudaVisionHistory *self)
{
  *self = (GstCudaVisionHistory){ .packets = g_array_new (FALSE, FALSE,
                                      sizeof (GstCudaVisionPacket)) };
  g_array_set_clear_func (self->packets, clear_packet);
}

void
gst_cuda_vision_history_clear (GstCudaVisionHistory *self)
{
  g_clear_pointer (&self->packets, g_array_unref);
}

void
gst_cuda_vision_history_add (
    GstCudaVisionHistory *self, const GstCudaVisionPacket *packet)
{
  GstCudaVisionPacket copy = *packet;

  /* Deep and without metas, or it would starve the pools of webcams and
   * encoders, and keep masks alive. */
  copy.buffer = gst_buffer_copy_region (packet->buffer,
      GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_DEEP, 0, (gsize) -1);
  gst_caps_ref (copy.caps);
  self->size += size_of (&copy);
  g_array_append_val (self->packets, copy);
}

const GstCudaVisionPacket *
gst_cuda_vision_history_get (const GstCudaVisionHistory *self, guint64 number)
{
  if (number < self->first || number - self->first >= self->packets->len)
    return NULL;
  return &g_array_index (
      self->packets, GstCudaVisionPacket, number - self->first);
}

guint64
gst_cuda_vision_history_find_key (
    const GstCudaVisionHistory *self, GstClockTimeDiff time)
{
  guint end = self->packets->len, found = end;

  for (guint i = 0; i < end; i++) {
    const GstCudaVisionPacket *packet =
        &g_array_index (self->packets, GstCudaVisionPacket, i);

    if (!packet->is_key)
      continue;
    if (packet->time > time && found < end)
      break;
    found = i;
  }
  return self->first + found;
}

void
gst_cuda_vision_history_drop_before (GstCudaVisionHistory *self, guint64 number)
{
  guint count = MIN (number - MIN (number, self->first), self->packets->len);

  for (guint i = 0; i < count; i++)
    self->size -= size_of (gst_cuda_vision_history_get (self, self->first + i));
  if (count > 0)
    g_array_remove_range (self->packets, 0, count);
  self->first += count;
}

gboolean
gst_cuda_vision_history_shrink (GstCudaVisionHistory *self, gsize size)
{
  guint64 first = self->first, kept = first;

  for (gsize left = self->size; left > size; kept++)
    left -= size_of (gst_cuda_vision_history_get (self, kept));
  gst_cuda_vision_history_drop_before (self, kept);
  return kept > first;
}
