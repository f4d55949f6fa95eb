/* Opens an RTSP or HTTP camera, or a file that stands in for one. */
#include "watch/source.h"

#include "common/console.h"
#include "common/runtime.h"

#define SOURCE_NAME "source"
#define LATENCY_MS 300

typedef struct
{
  GstElement *pipeline;
  const CuvCamera *camera;
  CuvStreamFunc on_stream;
  gpointer data;
} Source;

static void
on_parsed (GstElement *parser, GstPad *pad, Source *source)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  if (!caps)
    caps = gst_pad_query_caps (pad, NULL);
  if (!gst_caps_is_empty (caps) && !gst_caps_is_any (caps))
    source->on_stream (pad, caps, source->data);
}

static void
add_parser (GstElement *element, GstPad *pad, Source *source)
{
  GstElement *parser = cuv_bin_make (source->pipeline, "parsebin", NULL);
  g_autoptr (GstPad) sink = gst_element_get_static_pad (parser, "sink");

  g_signal_connect (parser, "pad-added", G_CALLBACK (on_parsed), source);
  gst_pad_link (pad, sink);
  gst_element_sync_state_with_parent (parser);
}

static gboolean
has_depayloader (GstCaps *described)
{
  g_autoptr (GstCaps) caps = gst_caps_copy (described);
  GList *all = gst_element_factory_list_get_elements (
      GST_ELEMENT_FACTORY_TYPE_DEPAYLOADER, GST_RANK_MARGINAL);
  GList *fitting;
  gboolean has_one;

  gst_structure_set_name (
      gst_caps_get_structure (caps, 0), "application/x-rtp");
  fitting = gst_element_factory_list_filter (all, caps, GST_PAD_SINK, FALSE);
  has_one = fitting != NULL;
  gst_plugin_feature_list_free (fitting);
  gst_plugin_feature_list_free (all);
  return has_one;
}

/* Cameras also offer metadata and odd kinds of sound, which would be errors. */
static gboolean
select_stream (GstElement *element, guint number, GstCaps *caps, Source *source)
{
  const gchar *media =
      gst_structure_get_string (gst_caps_get_structure (caps, 0), "media");

  if (g_strcmp0 (media, "audio") != 0 || !source->camera->folder)
    return g_strcmp0 (media, "video") == 0;
  if (has_depayloader (caps))
    return TRUE;
  cuv_say_once (
      "%s: GStreamer cannot read the camera's sound.", source->camera->name);
  return FALSE;
}

static void
set_up_rtsp (GstElement *element, Source *source)
{
  g_object_set (element, "latency", LATENCY_MS, NULL);
  gst_util_set_object_arg (G_OBJECT (element), "protocols",
      source->camera->uses_udp ? "udp" : "tcp");
  /* The camera's own timestamps. Those fitted to the arrival judder, and only
   * the wait for lost packets needs them. */
  if (!source->camera->uses_udp)
    gst_util_set_object_arg (G_OBJECT (element), "buffer-mode", "none");
  g_object_connect (element, "signal::select-stream", select_stream, source,
      "signal::pad-added", add_parser, source, NULL);
}

/* Else it gets one only when the decoder has prerolled, by which time the
 * whole file may have rushed through. */
static void
start_clock (GstElement *pipeline)
{
  g_autoptr (GstClock) clock = gst_system_clock_obtain ();

  gst_element_set_clock (pipeline, clock);
  gst_element_set_start_time (pipeline, GST_CLOCK_TIME_NONE);
  gst_element_set_base_time (pipeline, gst_clock_get_time (clock));
}

gboolean
cuv_source_add (GstElement *pipeline, const CuvCamera *camera,
    CuvStreamFunc on_stream, gpointer data, GError **error)
{
  static const gchar *const factories[] = {
    [CUV_SCHEME_RTSP] = "rtspsrc",
    [CUV_SCHEME_HTTP] = "souphttpsrc",
    [CUV_SCHEME_FILE] = "filesrc",
  };
  const CuvAddress *address = &camera->address;
  g_autoptr (GstElement) bin = gst_object_ref_sink (gst_bin_new (NULL));
  g_autoptr (GstPad) pad = NULL;
  GstElement *element;
  Source *source;

  if (!cuv_bin_make (bin, "parsebin", error) ||
      !cuv_bin_make (bin, factories[address->scheme], error))
    return FALSE;
  element = gst_element_factory_make (factories[address->scheme], SOURCE_NAME);
  gst_bin_add (GST_BIN (pipeline), element);
  source = g_new (Source, 1);
  *source = (Source){ pipeline, camera, on_stream, data };
  g_object_set_data_full (G_OBJECT (pipeline), "cuv-source", source, g_free);

  if (address->scheme == CUV_SCHEME_FILE)
    start_clock (pipeline);
  else
    g_object_set (element, "user-id", address->user, "user-pw",
        address->user && !address->password ? "" : address->password, NULL);
  if (address->scheme == CUV_SCHEME_HTTP)
    g_object_set (
        element, "is-live", TRUE, "do-timestamp", TRUE, "retries", 0, NULL);
  if (!gst_uri_handler_set_uri (
          GST_URI_HANDLER (element), address->uri, NULL)) {
    g_set_error (
        error, CUV_ERROR, CUV_ERROR_SETTINGS, "GStreamer refuses the uri");
    return FALSE;
  }
  if (address->scheme == CUV_SCHEME_RTSP) {
    set_up_rtsp (element, source);
  } else {
    pad = gst_element_get_static_pad (element, "src");
    add_parser (element, pad, source);
  }
  return TRUE;
}

/* A camera's timestamps drift from the time of day by seconds a day. */
static GstPadProbeReturn
stamp_arrival (GstPad *pad, GstPadProbeInfo *probe, gpointer reference)
{
  GstBuffer *buffer = gst_buffer_make_writable (probe->data);

  gst_buffer_add_reference_timestamp_meta (
      buffer, reference, g_get_real_time () * GST_USECOND, GST_CLOCK_TIME_NONE);
  probe->data = buffer;
  return GST_PAD_PROBE_OK;
}

void
cuv_source_link (const CuvCamera *camera, GstPad *pad, GstElement *entry)
{
  g_autoptr (GstPad) sink = gst_element_get_static_pad (entry, "sink");

  gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_BUFFER, stamp_arrival,
      gst_caps_new_empty_simple ("timestamp/x-unix"),
      (GDestroyNotify) gst_caps_unref);
  /* A file plays at its own speed, as a camera would. */
  if (camera->address.scheme == CUV_SCHEME_FILE) {
    GstElement *pacer = gst_element_factory_make_full (
        "clocksync", "sync-to-first", TRUE, NULL);

    gst_bin_add (GST_BIN (GST_ELEMENT_PARENT (entry)), pacer);
    gst_element_link (pacer, entry);
    gst_element_sync_state_with_parent (pacer);
    gst_object_unref (sink);
    sink = gst_element_get_static_pad (pacer, "sink");
  }
  gst_pad_link (pad, sink);
}

static gchar *
explain_resource (const CuvAddress *address, GstResourceError code)
{
  if (address->scheme == CUV_SCHEME_FILE)
    return g_strdup (code == GST_RESOURCE_ERROR_NOT_FOUND
            ? "The file does not exist"
            : "Cannot read the file");
  if (code == GST_RESOURCE_ERROR_NOT_AUTHORIZED)
    return g_strconcat ("The camera refuses the user or the password",
        address->was_unescaped ? ". In a uri, % starts an escape; the key "
                                 "\"password\" takes it as it is"
                               : NULL,
        NULL);
  if (code == GST_RESOURCE_ERROR_NOT_FOUND)
    return g_strdup_printf ("Cannot find the stream at %s", address->host);
  if (code == GST_RESOURCE_ERROR_OPEN_READ_WRITE)
    return g_strdup_printf ("Cannot connect to %s", address->host);
  return g_strdup_printf ("The connection to %s failed", address->host);
}

gboolean
cuv_source_has_sent (GstMessage *message)
{
  return g_str_equal (GST_MESSAGE_SRC_NAME (message), SOURCE_NAME);
}

gchar *
cuv_source_explain (const CuvCamera *camera, GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  gst_message_parse_error (message, &error, NULL);
  if (!cuv_source_has_sent (message))
    return g_strdup (error->message);
  if (error->domain == GST_RESOURCE_ERROR)
    return explain_resource (&camera->address, error->code);
  return g_strdup ("The stream has no video that GStreamer can read");
}
