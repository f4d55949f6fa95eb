/* Works around what the demuxers leave out or move. */
#include "common/demuxing.h"

#include "common/runtime.h"

#define BOX_HEADER 8
#define COLOR_BOX 19

/* GStreamer's macros read without regard to alignment. */
static guint64
read_number (const guint8 *bytes, gsize width)
{
  guint64 number = 0;

  for (gsize i = 0; i < width; i++)
    number = number << 8 | bytes[i];
  return number;
}

static gboolean
is_box (const guint8 *box, const gchar *type)
{
  return memcmp (box + 4, type, 4) == 0;
}

/* The offset of the first box of that @type in @parent, or 0. */
static gsize
find_box (const guint8 *parent, gsize size, const gchar *type)
{
  for (gsize at = BOX_HEADER; at + BOX_HEADER <= size;
       at += MAX (read_number (parent + at, 4), BOX_HEADER)) {
    if (is_box (parent + at, type))
      return at;
  }
  return 0;
}

/* Sets the duration in the movie's header to 0, which means unknown. Fragmented
 * files need no help. */
static void
take_duration (guint8 *movie, gsize size, GstClockTime *duration)
{
  gsize header = find_box (movie, size, "mvhd"), width, place;
  guint64 rate, ticks;

  if (!header || header + BOX_HEADER >= size || find_box (movie, size, "mvex"))
    return;
  /* A version and flags, two dates, the ticks in a second, and the duration. */
  width = movie[header + BOX_HEADER] == 1 ? 8 : 4;
  place = header + BOX_HEADER + 4 + 2 * width + 4;
  if (place + width > size)
    return;
  rate = read_number (movie + place - 4, 4);
  ticks = read_number (movie + place, width);
  if (rate > 0 && ticks > 0)
    *duration = gst_util_uint64_scale (ticks, GST_SECOND, rate);
  memset (movie + place, 0, width);
}

/* Before 1.22.12 and 1.24.3, qtdemux takes every colour box to say limited
 * range. Without the box, the parser reads the video's own account. */
static void
hide_full_range_boxes (guint8 *movie, gsize size)
{
  /* Its size and two names, three numbers, and the range in a top bit. */
  static const gchar start[] = "\0\0\0\023colrnclx";
  const guint8 *end = movie + size;

  for (guint8 *box = movie;
       (box = memmem (box, end - box, start, sizeof start - 1)); box++) {
    if (end - box >= COLOR_BOX && box[COLOR_BOX - 1] & 0x80)
      memcpy (box + 4, (guint8[]){ 'f', 'r', 'e', 'e' }, 4);
  }
}

/* Knowing the movie's length, qtdemux drops every track that is under a fifth
 * of it. That of 1.22 also ends each track early by as much as an edit list
 * cuts from its start, which is seconds in a file that was trimmed. */
static GstPadProbeReturn
on_bytes (GstPad *pad, GstPadProbeInfo *probe, gpointer duration)
{
  GstBuffer *bytes = GST_PAD_PROBE_INFO_BUFFER (probe);
  guint8 start[BOX_HEADER];
  GstMapInfo map;

  if (gst_buffer_extract (bytes, 0, start, BOX_HEADER) == BOX_HEADER &&
      is_box (start, "moov") &&
      read_number (start, 4) == gst_buffer_get_size (bytes) &&
      gst_buffer_map (bytes, &map, GST_MAP_READWRITE)) {
    take_duration (map.data, map.size, duration);
    hide_full_range_boxes (map.data, map.size);
    gst_buffer_unmap (bytes, &map);
  }
  return GST_PAD_PROBE_OK;
}

void
cuv_demuxing_keep_all_tracks (GstElement *source, GstClockTime *duration)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (source, "src");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_PULL | GST_PAD_PROBE_TYPE_BUFFER,
      on_bytes, duration, NULL);
}

static gboolean
is_made_by (GstElement *element, const gchar *name)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  return factory && g_str_equal (GST_OBJECT_NAME (factory), name);
}

static GstPadProbeReturn
on_event (GstPad *pad, GstPadProbeInfo *probe, gpointer demuxer)
{
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (probe);
  GstSegment segment;

  if (GST_EVENT_TYPE (event) != GST_EVENT_SEGMENT)
    return GST_PAD_PROBE_OK;
  gst_event_copy_segment (event, &segment);
  if (is_made_by (demuxer, "matroskademux")) {
    /* It counts from the first packet, and anew when an earlier one follows. */
    gst_segment_init (&segment, GST_FORMAT_TIME);
  } else if (segment.start == 0) {
    /* Without an edit list, B-frames delay the last frames past the stop. */
    segment.stop = GST_CLOCK_TIME_NONE;
  }
  GST_PAD_PROBE_INFO_DATA (probe) = gst_event_new_segment (&segment);
  gst_event_set_seqnum (probe->data, gst_event_get_seqnum (event));
  gst_event_unref (event);
  return GST_PAD_PROBE_OK;
}

static void
on_stream (GstElement *demuxer, GstPad *pad, gpointer unused)
{
  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_event, demuxer, NULL);
}

void
cuv_demuxing_adjust (GstElement *element, gboolean for_copy)
{
  gboolean is_matroska = is_made_by (element, "matroskademux");

  /* It would skip every pause of over 2 s between two frames. */
  if (is_matroska)
    g_object_set (element, "max-gap-time", (guint64) 0, NULL);
  if (for_copy && (is_matroska || is_made_by (element, "qtdemux")))
    g_signal_connect (element, "pad-added", G_CALLBACK (on_stream), NULL);
}

static gboolean
has_type (const GstCaps *caps, const gchar *type)
{
  return caps &&
      gst_structure_has_name (gst_caps_get_structure (caps, 0), type);
}

/* A transport stream stamps only some packets of Opus, and muxers drop the
 * rest. parsebin passes over the parser that can time them. */
GstPad *
cuv_demuxing_time_sound (GstElement *pipeline, const GstCaps *container,
    const GstCaps *sound, GstPad *sink)
{
  GstElement *parser =
      has_type (container, "video/mpegts") && has_type (sound, "audio/x-opus")
      ? cuv_bin_make (pipeline, "opusparse", NULL)
      : NULL;

  if (!parser)
    return sink;
  gst_pad_link_full (parser->srcpads->data, sink, GST_PAD_LINK_CHECK_NOTHING);
  gst_element_sync_state_with_parent (parser);
  return parser->sinkpads->data;
}
