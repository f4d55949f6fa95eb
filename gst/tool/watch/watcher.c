/* Connects to a camera again and again, and prints what happens. */
#include "watch/watcher.h"

#include <malloc.h>

#include "common/console.h"
#include "json/line.h"
#include "watch/feed.h"
#include "watch/source.h"

#define SHORTEST_PAUSE (G_TIME_SPAN_SECOND / 2)
#define LONGEST_PAUSE (15 * G_TIME_SPAN_SECOND)
#define TIME_TO_DRAIN (3 * G_TIME_SPAN_SECOND)
#define TIME_TO_CLOSE (7 * G_TIME_SPAN_SECOND)
#define LONGEST_TIME_WITHOUT_CLIPS G_TIME_SPAN_MINUTE

struct CuvWatcher
{
  const CuvCamera *camera;
  CuvArchive *archive;
  CuvOutlet *output;
  GTimeSpan delay;
  GCancellable *stop;
  GThread *thread;
  gchar *fault; /* why the camera is lost, or NULL */

  /* Of the present connection. */
  gint n_open_events;
  gboolean is_refused_by_gpu;
  gchar *clip_fault; /* why it saves no more clips, or NULL */
  gint64 clip_fault_time;
};

static void
print_event (CuvWatcher *watcher, const GstStructure *fields)
{
  g_autoptr (GString) line = gst_cuda_vision_json_write_line (
      gst_cuda_vision_json_describe_event (fields), watcher->camera->name);

  if (!cuv_outlet_add (watcher->output, line->str))
    cuv_say_once ("Standard output is not being read, and loses old lines.");
}

static void
print_state (CuvWatcher *watcher, const gchar *name, const gchar *reason)
{
  g_autoptr (GstStructure) fields = gst_structure_new (name, "wall-time",
      G_TYPE_UINT64, (guint64) g_get_real_time () * GST_USECOND, NULL);

  if (reason)
    gst_structure_set (fields, "reason", G_TYPE_STRING, reason, NULL);
  print_event (watcher, fields);
}

/* An outage is one line, however many tries it takes. */
static void
note_fault (CuvWatcher *watcher, const gchar *fault)
{
  if (!watcher->fault)
    print_state (watcher, "lost", fault);
  if (g_strcmp0 (fault, watcher->fault) != 0)
    cuv_say ("%s: %s", watcher->camera->name, fault);
  g_free (watcher->fault);
  watcher->fault = g_strdup (fault);
}

static void
note_clip_fault (CuvWatcher *watcher, GstMessage *message)
{
  g_free (watcher->clip_fault);
  watcher->clip_fault = cuv_source_explain (watcher->camera, message);
  watcher->clip_fault_time = g_get_monotonic_time ();
  cuv_say ("%s: %s", watcher->camera->name, watcher->clip_fault);
}

/* Only a new connection saves clips again, and it would cut events short. */
static gboolean
must_start_anew (const CuvWatcher *watcher)
{
  return watcher->clip_fault &&
      (watcher->n_open_events == 0 ||
          g_get_monotonic_time () - watcher->clip_fault_time >
              LONGEST_TIME_WITHOUT_CLIPS);
}

static gboolean
is_from_plugin (GstMessage *message)
{
  GstObject *sender = GST_MESSAGE_SRC (message);
  GstElementFactory *factory = GST_IS_ELEMENT (sender)
      ? gst_element_get_factory (GST_ELEMENT (sender))
      : NULL;

  return factory &&
      g_strcmp0 (
          gst_plugin_feature_get_plugin_name (GST_PLUGIN_FEATURE (factory)),
          "cudavision") == 0;
}

static void
report_warning (CuvWatcher *watcher, GstMessage *message)
{
  g_autoptr (GError) warning = NULL;
  const GstStructure *details = NULL;

  gst_message_parse_warning (message, &warning, NULL);
  gst_message_parse_warning_details (message, &details);
  cuv_say ("%s: %s", watcher->camera->name, warning->message);
  if (details && gst_structure_has_field (details, "location"))
    cuv_archive_close_clip (watcher->archive, watcher->camera,
        gst_structure_get_string (details, "location"));
}

static void
report (CuvWatcher *watcher, GstMessage *message)
{
  const GstStructure *fields = gst_message_get_structure (message);

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_APPLICATION) {
    g_clear_pointer (&watcher->fault, g_free);
    print_state (watcher, "connected", NULL);
  } else if (!is_from_plugin (message)) {
    return;
  } else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING) {
    report_warning (watcher, message);
  } else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ELEMENT) {
    print_event (watcher, fields);
    if (gst_structure_has_name (fields, "motion"))
      watcher->n_open_events +=
          gst_structure_has_field (fields, "motion_finished") ? -1 : 1;
    if (gst_structure_has_name (fields, "clip"))
      cuv_archive_close_clip (watcher->archive, watcher->camera,
          gst_structure_get_string (fields, "location"));
  }
}

/* Sleeps until @deadline, unless @bus has a message or @stop is cancelled
 * before. Either may be NULL. */
static void
sleep_until (gint64 deadline, GstBus *bus, GCancellable *stop)
{
  gint64 left = deadline - g_get_monotonic_time ();
  GPollFD files[2];
  guint n_files = g_cancellable_make_pollfd (stop, files) ? 1 : 0;

  if (bus)
    gst_bus_get_pollfd (bus, &files[n_files++]);
  g_poll (files, n_files, left > 0 ? left / G_TIME_SPAN_MILLISECOND + 1 : 0);
  g_cancellable_release_fd (stop);
}

/* Reports what the bus has until the next error or end of stream, which it
 * returns. NULL means that @deadline came, or, given @stop, that this was
 * cancelled or the connection must start anew. */
static GstMessage *
follow (CuvWatcher *watcher, CuvFeed *feed, gint64 deadline, GCancellable *stop)
{
  GstBus *bus = cuv_feed_get_bus (feed);

  while (!stop ||
      !(g_cancellable_is_cancelled (stop) || must_start_anew (watcher))) {
    g_autoptr (GstMessage) message = gst_bus_pop (bus);

    if (!message && g_get_monotonic_time () >= deadline)
      break;
    if (!message)
      sleep_until (deadline, bus, stop);
    else if (cuv_feed_is_clip_error (feed, message))
      note_clip_fault (watcher, message);
    else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR ||
        GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
      return g_steal_pointer (&message);
    else
      report (watcher, message);
  }
  return NULL;
}

static gboolean
wait_for_end (CuvWatcher *watcher, CuvFeed *feed, GTimeSpan patience)
{
  gint64 deadline = g_get_monotonic_time () + patience;

  for (;;) {
    g_autoptr (GstMessage) message = follow (watcher, feed, deadline, NULL);

    if (!message || GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
      return message != NULL;
    /* A queue whose decoder has failed answers the end with an error. */
    if (!cuv_source_has_sent (message))
      cuv_feed_end_analysis (feed);
  }
}

static void
close_events_and_clips (CuvWatcher *watcher, CuvFeed *feed)
{
  cuv_feed_end (feed);
  if (wait_for_end (watcher, feed, TIME_TO_DRAIN))
    return;
  /* The end would wait behind all the frames that are not yet analysed. */
  cuv_feed_end_analysis (feed);
  wait_for_end (watcher, feed, TIME_TO_CLOSE);
}

/* Why the connection ended, or NULL if it was told to stop. */
static gchar *
stay_connected (CuvWatcher *watcher, CuvFeed *feed)
{
  const CuvCamera *camera = watcher->camera;
  GTimeSpan timeout = (GTimeSpan) (camera->timeout * G_TIME_SPAN_SECOND);
  gint64 last_sign = g_get_monotonic_time (), last_frame;
  g_autoptr (GstMessage) message = NULL;

  watcher->n_open_events = 0;
  cuv_feed_start (feed);
  for (;;) {
    message = follow (watcher, feed, last_sign + timeout, watcher->stop);
    last_frame = cuv_feed_get_last_frame_time (feed);
    if (message || last_frame <= last_sign || must_start_anew (watcher))
      break;
    last_sign = last_frame;
  }
  if (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    return g_strdup ("The stream ended");
  watcher->is_refused_by_gpu =
      message && cuv_feed_is_refused_by_gpu (feed, message);
  if (last_frame > 0)
    close_events_and_clips (watcher, feed);
  if (message)
    return cuv_source_explain (camera, message);
  if (g_cancellable_is_cancelled (watcher->stop))
    return NULL;
  if (watcher->clip_fault)
    return g_strdup (watcher->clip_fault);
  return g_strdup_printf ("No frame came for %g s", camera->timeout);
}

/* Whether any frame came. */
static gboolean
connect_once (CuvWatcher *watcher)
{
  CuvDecoding decoding = { 0 };
  g_autofree gchar *fault = NULL;
  gboolean has_frames;

  do {
    g_autoptr (GError) error = NULL;
    g_autoptr (CuvFeed) feed =
        cuv_feed_new (watcher->camera, decoding, watcher->archive, &error);

    watcher->is_refused_by_gpu = FALSE;
    g_free (fault);
    fault = feed ? stay_connected (watcher, feed) : g_strdup (error->message);
    has_frames = feed && cuv_feed_get_last_frame_time (feed) > 0;
    g_clear_pointer (&watcher->clip_fault, g_free);
    if (watcher->is_refused_by_gpu)
      cuv_say_once (
          "%s: The GPU gave no frame: %s", watcher->camera->name, fault);
  } while (watcher->is_refused_by_gpu && cuv_decoding_fall_back (&decoding));
  if (fault)
    note_fault (watcher, fault);
  return has_frames;
}

static gpointer
watch (gpointer data)
{
  CuvWatcher *watcher = data;
  GTimeSpan pause = 0, delay = watcher->delay;

  for (;;) {
    sleep_until (g_get_monotonic_time () + delay, NULL, watcher->stop);
    if (g_cancellable_is_cancelled (watcher->stop))
      return NULL;
    if (connect_once (watcher)) {
      pause = 0;
      /* Else each of malloc's arenas comes to keep its largest size. */
      malloc_trim (0);
    }
    pause = CLAMP (2 * pause, SHORTEST_PAUSE, LONGEST_PAUSE);
    /* Cameras that dropped together should not all knock together. */
    delay = (GTimeSpan) (pause * g_random_double_range (0.75, 1));
  }
}

CuvWatcher *
cuv_watcher_start (const CuvCamera *camera, CuvArchive *archive,
    CuvOutlet *output, GTimeSpan delay, GCancellable *stop)
{
  CuvWatcher *watcher = g_new (CuvWatcher, 1);

  *watcher = (CuvWatcher){ .camera = camera,
    .archive = archive,
    .output = output,
    .delay = delay,
    .stop = stop };
  watcher->thread = g_thread_new ("watcher", watch, watcher);
  return watcher;
}

void
cuv_watcher_free (CuvWatcher *watcher)
{
  g_thread_join (watcher->thread);
  g_free (watcher->fault);
  g_free (watcher);
}
