/* Prints the motion events of many cameras or files, in one CUDA context. Each
 * has a pipeline of its own, so one that fails leaves the others running. It is
 * a start for a program of your own; `cudavision watch` also reconnects.
 *
 *   many-cameras rtsp://door/stream rtsp://yard/stream drive.mp4 */
#include <gst/gst.h>

typedef struct
{
  GMainLoop *loop;
  GstContext *context; /* NULL without a GPU */
  guint n_running, n_failed;
} Site;

/* Elements share a context within a pipeline, but each pipeline would make its
 * own, at hundreds of megabytes. So have one made first, to give to all. */
static GstContext *
new_cuda_context (GError **error)
{
  g_autoptr (GstElement) pipeline =
      gst_parse_launch ("cudabgfg ! fakesink async=false", error);
  GstContext *context;

  if (*error)
    return NULL;
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  context = gst_element_get_context (pipeline, "gst.cuda.context");
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return context;
}

typedef struct
{
  Site *site;
  guint number;
  GstElement *pipeline;
} Camera;

static void
print_event (const Camera *camera, const GstStructure *event)
{
  guint64 time;

  if (gst_structure_get_uint64 (event, "motion_begin", &time))
    g_print ("camera %u: motion begins at %.2f s\n", camera->number,
        (gdouble) time / GST_SECOND);
  if (gst_structure_get_uint64 (event, "motion_finished", &time))
    g_print ("camera %u: motion ends at %.2f s\n", camera->number,
        (gdouble) time / GST_SECOND);
}

static gboolean
on_message (GstBus *bus, GstMessage *message, gpointer data)
{
  Camera *camera = data;
  g_autoptr (GError) error = NULL;

  switch (GST_MESSAGE_TYPE (message)) {
    case GST_MESSAGE_ELEMENT:
      print_event (camera, gst_message_get_structure (message));
      return G_SOURCE_CONTINUE;
    case GST_MESSAGE_ERROR:
      gst_message_parse_error (message, &error, NULL);
      g_printerr ("camera %u: failed: %s\n", camera->number, error->message);
      camera->site->n_failed++;
      return G_SOURCE_REMOVE;
    case GST_MESSAGE_EOS:
      g_print ("camera %u: finished\n", camera->number);
      return G_SOURCE_REMOVE;
    default:
      return G_SOURCE_CONTINUE;
  }
}

static void
stop_camera (gpointer data)
{
  g_autofree Camera *camera = data;

  gst_element_set_state (camera->pipeline, GST_STATE_NULL);
  gst_object_unref (camera->pipeline);
  if (--camera->site->n_running == 0)
    g_main_loop_quit (camera->site->loop);
}

static void
start_camera (Site *site, const gchar *place)
{
  Camera *camera = g_new (Camera, 1);
  g_autofree gchar *uri = gst_uri_is_valid (place)
      ? g_strdup (place)
      : gst_filename_to_uri (place, NULL);
  GstElement *pipeline = gst_parse_launch (
      "uridecodebin name=in caps=video/x-raw(ANY) expose-all-streams=false "
      "! videoconvert ! cudabgfg downscale=2 ! fakesink",
      NULL);
  g_autoptr (GstElement) in = gst_bin_get_by_name (GST_BIN (pipeline), "in");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  *camera = (Camera){ site, ++site->n_running, pipeline };
  g_object_set (in, "uri", uri, NULL);
  if (site->context)
    gst_element_set_context (pipeline, site->context);
  gst_bus_add_watch_full (
      bus, G_PRIORITY_DEFAULT, on_message, camera, stop_camera);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
}

int
main (int argc, char **argv)
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstContext) context = NULL;
  Site site;

  gst_init (&argc, &argv);
  if (argc < 2) {
    g_printerr ("Usage: %s URI_OR_FILE...\n", argv[0]);
    return 2;
  }
  context = new_cuda_context (&error);
  if (error) {
    g_printerr ("%s\n", error->message);
    return 1;
  }
  g_print ("Watching on %s\n", context ? "one CUDA context" : "the CPU");

  site = (Site){ .loop = loop, .context = context };
  for (int i = 1; i < argc; i++)
    start_camera (&site, argv[i]);
  g_main_loop_run (loop);
  return site.n_failed > 0;
}
