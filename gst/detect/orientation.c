/* Follows the image-orientation tag, and finds the flips that outdate it. */
#include "detect/orientation.h"

#include <string.h>

#include "base/upstream.h"

static gboolean
read_tag (GstEvent *event, GstVideoOrientationMethod *method)
{
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);
  return gst_video_orientation_from_tag (tags, method);
}

static gboolean
carries_tag (GstPad *pad, GstVideoOrientationMethod wanted)
{
  for (guint i = 0;; i++) {
    g_autoptr (GstEvent) event =
        gst_pad_get_sticky_event (pad, GST_EVENT_TAG, i);
    GstVideoOrientationMethod method;

    if (!event)
      return FALSE;
    if (read_tag (event, &method) && method == wanted)
      return TRUE;
  }
}

/* The link by which the tag reached @link's element, or NULL if it arose there.
 * Sources are asked, as a sink stores an event only once all that follows has
 * taken it. */
static const GstCudaVisionLink *
find_carrier (const GstCudaVisionLink *link, GstVideoOrientationMethod method)
{
  if (link->inputs->len == 0)
    return NULL;
  for (guint i = 0; i < link->inputs->len; i++) {
    const GstCudaVisionLink *input = link->inputs->pdata[i];

    if (input->source && carries_tag (input->source, method))
      return input;
  }
  /* Before a queue, later tags or the next stream may have replaced the tag on
   * every pad. Its absence there does not show where it arose. */
  if ((link->element && strstr (G_OBJECT_TYPE_NAME (link->element), "Queue")) ||
      !carries_tag (link->source, method))
    return link->inputs->pdata[0];
  return NULL;
}

static void
forget_flips (GstCudaVisionOrientation *self)
{
  g_clear_pointer (&self->flips, g_slist_free);
  g_clear_pointer (&self->links, g_ptr_array_unref);
}

/* Walks back to where the tag arose. What turned the picture before that is
 * part of what the tag describes. */
static void
find_flips (GstCudaVisionOrientation *self, GstPad *sink)
{
  const GstCudaVisionLink *link;

  forget_flips (self);
  if (self->tagged == GST_VIDEO_ORIENTATION_IDENTITY)
    return;
  self->links = gst_cuda_vision_upstream_list (sink, NULL);
  link = self->links->pdata[0];
  /* The count ends the walk through a pipeline that feeds itself. */
  for (guint i = 0; link && i < self->links->len; i++) {
    GstElement *element = link->element;

    link = find_carrier (link, self->tagged);
    if (link && gst_cuda_vision_is_flip (element))
      self->flips = g_slist_prepend (self->flips, element);
  }
}

void
gst_cuda_vision_orientation_clear (GstCudaVisionOrientation *self)
{
  g_free (self->stream_id);
  forget_flips (self);
  *self = (GstCudaVisionOrientation){ 0 };
}

static void
observe_start (GstCudaVisionOrientation *self, GstEvent *event)
{
  const gchar *stream_id;

  gst_event_parse_stream_start (event, &stream_id);
  if (g_strcmp0 (stream_id, self->stream_id) == 0)
    return;
  gst_cuda_vision_orientation_clear (self);
  self->stream_id = g_strdup (stream_id);
}

/* A list without the tag, such as a new bit rate, changes nothing. */
static void
observe_tags (GstCudaVisionOrientation *self, GstPad *pad, GstEvent *event)
{
  GstVideoOrientationMethod method;
  GstTagList *tags;
  gboolean is_stream_tag;

  gst_event_parse_tag (event, &tags);
  is_stream_tag = gst_tag_list_get_scope (tags) == GST_TAG_SCOPE_STREAM;
  if (!read_tag (event, &method) || (self->has_stream_tag && !is_stream_tag))
    return;
  self->tagged = method;
  self->has_stream_tag = is_stream_tag;
  find_flips (self, pad);
}

void
gst_cuda_vision_orientation_observe (
    GstCudaVisionOrientation *self, GstPad *pad, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    observe_start (self, event);
  else if (GST_EVENT_TYPE (event) == GST_EVENT_TAG)
    observe_tags (self, pad, event);
}

static CuvView
turn (CuvView view, GstVideoOrientationMethod method)
{
  static const struct
  {
    bool mirrors_x, mirrors_y, transposes;
  } turns[GST_VIDEO_ORIENTATION_CUSTOM + 1] = {
    [GST_VIDEO_ORIENTATION_90R] = { false, true, true },
    [GST_VIDEO_ORIENTATION_180] = { true, true, false },
    [GST_VIDEO_ORIENTATION_90L] = { true, false, true },
    [GST_VIDEO_ORIENTATION_HORIZ] = { true, false, false },
    [GST_VIDEO_ORIENTATION_VERT] = { false, true, false },
    [GST_VIDEO_ORIENTATION_UL_LR] = { false, false, true },
    [GST_VIDEO_ORIENTATION_UR_LL] = { true, true, true },
  };

  view.mirrors_x = turns[method].mirrors_x;
  view.mirrors_y = turns[method].mirrors_y;
  view.transposes = turns[method].transposes;
  return view;
}

CuvView
gst_cuda_vision_orientation_get_view (GstCudaVisionOrientation *self,
    GstVideoOrientationMethod direction, const GstVideoInfo *info)
{
  CuvView unturned =
      cuv_view_for_pixels (info->width, info->height, info->par_n, info->par_d);
  CuvView view = turn (unturned, self->tagged);

  /* As in videoflip, `custom` means nothing. */
  if (direction < GST_VIDEO_ORIENTATION_AUTO)
    return turn (unturned, direction);

  /* The tag does not come again when a flip is put in or taken out. */
  if (self->links && gst_cuda_vision_upstream_is_outdated (self->links))
    find_flips (self, ((GstCudaVisionLink *) self->links->pdata[0])->sink);
  /* A flip can be set while playing, and no event tells of a half turn. */
  for (const GSList *flip = self->flips; flip; flip = flip->next) {
    g_object_get (flip->data, "video-direction", &direction, NULL);
    /* Swapping left and right cannot have put the picture upright. */
    if (direction == GST_VIDEO_ORIENTATION_HORIZ)
      view.mirrors_x = !view.mirrors_x;
    else if (direction != GST_VIDEO_ORIENTATION_IDENTITY)
      return unturned;
  }
  return view;
}
