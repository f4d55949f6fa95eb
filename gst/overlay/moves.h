/* Notices when an element mirrors, turns, crops or frames a picture that bears
 * findings already. Our metas do not move with the picture, and neither buffers
 * nor caps need show the change, so such an element's pads are watched, and the
 * frames that it moves get a mark. The mark travels with its frame, whatever
 * queues and selectors follow. So do other plugins' boxes that a converter or
 * a CUDA element has dropped. */
#pragma once

#include <gst/gst.h>

void gst_cuda_vision_moves_register (void);

typedef struct GstCudaVisionWatch GstCudaVisionWatch;

/* Starts to watch @element, for the rest of its life, unless that is done
 * already. The watch belongs to it. NULL if it cannot move pictures. */
GstCudaVisionWatch *gst_cuda_vision_watch_element (GstElement *element);

/* Whether the watch began in mid-stream, so that frames with moved findings may
 * be on their way without a mark. */
gboolean gst_cuda_vision_watch_may_have_missed (GstCudaVisionWatch *watch);

typedef struct
{
  const gchar *cause; /* such as "videoflip0 mirrors or turns the picture" */
  const GValue *labels; /* an array: those whose boxes are now wrong or lost */
} GstCudaVisionMove;

/* The marks of @buffer, from upstream; FALSE past the last. */
gboolean gst_cuda_vision_get_move (
    GstBuffer *buffer, guint index, GstCudaVisionMove *move);

/* As GstCudaVisionReplaced, for a frame of the given size. Some may still be in
 * their own metas too. */
GArray *gst_cuda_vision_read_lost_boxes (
    GstBuffer *buffer, guint width, guint height);
