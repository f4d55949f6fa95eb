/* Works around what qtdemux and matroskademux leave out or move. */
#include "common/demuxing.h"

#define BOX_HEADER 8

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
