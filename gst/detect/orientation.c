/* Follows the image-orientation tag, and finds the flips that outdate it. */
#include "detect/orientation.h"

#include <string.h>

/* Ends the walk through a pipeline that feeds itself. */
#define MAX_PADS_UPSTREAM 1024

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

/* A sink pad stores an event only once all that follows has taken it. */
static gint
compare_tag (gconstpointer sink, gconstpointer wanted)
{
  g_autoptr (GstPad) source = gst_pad_get_peer (g_value_get_object (sink));

  return !source ||
      !carries_tag (source, *(const GstVideoOrientationMethod *) wanted);
}

/* The first of the sink @pads that got the tag. Failing that, and if the tag
 * @must_have_come, the first of all. Takes @pads, or NULL. */
static GstPad *
find_carrier (GstIterator *pads, GstVideoOrientationMethod method,
    gboolean must_have_come)
{
  g_autoptr (GstIterator) owned = pads;
  g_auto (GValue) item = G_VALUE_INIT;

  if (!owned)
    return NULL;
  if (gst_iterator_find_custom (owned, compare_tag, &item, &method))
    return g_value_dup_object (&item);
  gst_iterator_resync (owned);
  return must_have_come && gst_iterator_next (owned, &item) == GST_ITERATOR_OK
      ? g_value_dup_object (&item)
      : NULL;
}

/* Before a queue, later tags or the next stream may have replaced the tag on
 * every pad. Its absence there does not show where it arose. */
static gboolean
may_have_moved_on (
    GstElement *element, GstPad *source, GstVideoOrientationMethod method)
{
  return (element && strstr (G_OBJECT_TYPE_NAME (element), "Queue")) ||
      !carries_tag (source, method);
}

/* Walks back to where the tag arose. What turned the picture before that is
 * part of what the tag describes. */
static GSList *
find_flips (GstPad *start, GstVideoOrientationMethod method)
{
  g_autoptr (GstPad) sink = gst_object_ref (start);
  GSList *flips = NULL;

  for (guint i = 0; sink && i < MAX_PADS_UPSTREAM; i++) {
    g_autoptr (GstPad) source = gst_pad_get_peer (sink);
    g_autoptr (GstElement) element =
        source ? gst_pad_get_parent_element (source) : NULL;
    gboolean is_flip = GST_IS_VIDEO_DIRECTION (element);

    gst_clear_object (&sink);
    if (!source)
      break;
    /* The pads' links would lead into a flip that is a bin. */
    sink = find_carrier (is_flip ? gst_element_iterate_sink_pads (element)
                                 : gst_pad_iterate_internal_links (source),
        method, may_have_moved_on (element, source, method));
    if (sink && is_flip)
      flips = g_slist_prepend (flips, g_steal_pointer (&element));
  }
  return flips;
}

void
gst_cuda_vision_orientation_clear (GstCudaVisionOrientation *self)
{
  g_free (self->stream_id);
  g_slist_free_full (self->flips, gst_object_unref);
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
  g_slist_free_full (self->flips, gst_object_unref);
  self->flips = method == GST_VIDEO_ORIENTATION_IDENTITY
      ? NULL
      : find_flips (pad, method);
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
gst_cuda_vision_orientation_get_view (const GstCudaVisionOrientation *self,
    GstVideoOrientationMethod direction, const GstVideoInfo *info)
{
  CuvView unturned =
      cuv_view_for_pixels (info->width, info->height, info->par_n, info->par_d);
  CuvView view = turn (unturned, self->tagged);

  /* As in videoflip, `custom` means nothing. */
  if (direction < GST_VIDEO_ORIENTATION_AUTO)
    return turn (unturned, direction);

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
