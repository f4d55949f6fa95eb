/* What has happened to a frame since it was analysed. Our metas do not move
 * with the picture, and neither buffers nor caps need show a change, so the
 * elements before an overlay are watched, and they mark the frames. A mark
 * travels with its frame, whatever queues and selectors follow. */
#pragma once

#include "meta/replaced.h"

void gst_cuda_vision_marks_register (void);

/* Whether @buffer has any of our metas, or a mark. */
gboolean gst_cuda_vision_has_own_meta (GstBuffer *buffer);

/* A set of strings that it owns. */
GHashTable *gst_cuda_vision_label_set_new (void);
/* Adds the labels of all that was found on @buffer, or searched for. */
void gst_cuda_vision_gather_labels (GHashTable *labels, GstBuffer *buffer);
/* Adds those of @boxes, which are GstCudaVisionReplaced. */
void gst_cuda_vision_gather_box_labels (
    GHashTable *labels, const GArray *boxes);

/* Appends the boxes that only the standard metas hold to @boxes, as
 * GstCudaVisionReplaced with interned labels. */
void gst_cuda_vision_list_foreign_boxes (
    GstBuffer *buffer, gint width, gint height, GArray *boxes);

typedef struct
{
  const gchar *cause; /* such as: videoflip "f" mirrors or turns the picture */
  const GValue *labels; /* an array: those whose boxes are now wrong or lost */
} GstCudaVisionMove;

/* The cause of the mark that @element's @change leaves. */
gchar *gst_cuda_vision_describe_move (GstElement *element, const gchar *change);
void gst_cuda_vision_mark_move (GstBuffer *buffer, GstElement *element,
    const gchar *change, GHashTable *labels);
/* From upstream; FALSE past the last. */
gboolean gst_cuda_vision_get_move (
    GstBuffer *buffer, guint index, GstCudaVisionMove *move);

/* Says that the lost boxes satisfy `require-objects`. */
void gst_cuda_vision_vouch_for (GstBuffer *buffer);
gboolean gst_cuda_vision_is_vouched_for (GstBuffer *buffer);

/* Other plugins' boxes that an element has dropped or scaled, as
 * GstCudaVisionReplaced in a frame of the given size. Some may still be in
 * their own metas too. */
void gst_cuda_vision_mark_lost_boxes (
    GstBuffer *buffer, guint width, guint height, const GArray *boxes);
GArray *gst_cuda_vision_read_lost_boxes (
    GstBuffer *buffer, guint width, guint height);
