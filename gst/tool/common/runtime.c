/* Starts GStreamer, loads the plugin and opens the GPU. */
#include "common/runtime.h"

#include "common/console.h"

#define PLUGIN_FILE "libgstcudavision.so"

GST_DEBUG_CATEGORY (cuv_command_debug);

static GstContext *cuda_context;
static gboolean has_gpu_decoders;

/* The plugin that was built or installed with the command is the one that fits
 * it, and GStreamer may not look in its folder. */
static gboolean
load_plugin (GError **error)
{
  static const gchar *const places[] = { "..", PLUGINS_FROM_BINDIR };
  g_autofree gchar *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree gchar *folder = g_path_get_dirname (program ? program : "/");
  g_autoptr (GstPlugin) plugin = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (places); i++) {
    g_autofree gchar *place = g_canonicalize_filename (places[i], folder);
    g_autofree gchar *path = g_build_filename (place, PLUGIN_FILE, NULL);

    if (g_file_test (path, G_FILE_TEST_EXISTS)) {
      plugin = gst_plugin_load_file (path, error);
      return plugin != NULL;
    }
  }
  plugin = gst_plugin_load_by_name ("cudavision");
  if (!plugin)
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_NOT_FOUND,
        "Cannot find " PLUGIN_FILE ". Set GST_PLUGIN_PATH to its folder.");
  return plugin != NULL;
}

/* Returns the bus, with all that @element posted while it started. */
static GstBus *
start_and_stop (GstElement *element)
{
  g_autoptr (GstElement) pipeline = cuv_pipeline_new ();

  gst_pipeline_set_auto_flush_bus (GST_PIPELINE (pipeline), FALSE);
  gst_bin_add (GST_BIN (pipeline), element);
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return gst_element_get_bus (pipeline);
}

gboolean
cuv_element_try (GstElement *element, GError **error)
{
  g_autoptr (GstBus) bus = start_and_stop (element);
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);

  gst_bus_set_flushing (bus, TRUE);
  if (message)
    gst_message_parse_error (message, error, NULL);
  return !message;
}

/* An element makes the context, or tells why it cannot. */
static void
open_gpu (void)
{
  g_autoptr (GstBus) bus =
      start_and_stop (gst_element_factory_make ("cudabgfg", NULL));
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (bus, GST_MESSAGE_HAVE_CONTEXT | GST_MESSAGE_INFO);
  g_autoptr (GError) reason = NULL;

  gst_bus_set_flushing (bus, TRUE);
  if (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_INFO) {
    gst_message_parse_info (message, &reason, NULL);
    cuv_say ("%s", reason->message);
  } else if (message) {
    gst_message_parse_have_context (message, &cuda_context);
  }
}

gboolean
cuv_is_gpu_decoder (GstElementFactory *factory)
{
  g_autoptr (GstCaps) on_gpu =
      gst_caps_from_string ("video/x-raw(memory:CUDAMemory)");

  return gst_element_factory_list_is_type (
             factory, GST_ELEMENT_FACTORY_TYPE_DECODER) &&
      gst_element_factory_can_src_any_caps (factory, on_gpu);
}

/* Before GStreamer 1.24 they tie with libav's, which win by their names. Lower
 * ranks stay: those are for other GPUs, or the user has lowered them. */
static void
prefer_gpu_decoders (void)
{
  GList *decoders = gst_element_factory_list_get_elements (
      GST_ELEMENT_FACTORY_TYPE_DECODER, GST_RANK_PRIMARY);

  for (GList *link = decoders; link; link = link->next) {
    if (cuv_is_gpu_decoder (link->data)) {
      gst_plugin_feature_set_rank (link->data,
          gst_plugin_feature_get_rank (link->data) + GST_RANK_PRIMARY);
      has_gpu_decoders = TRUE;
    }
  }
  gst_plugin_feature_list_free (decoders);
}

gboolean
cuv_runtime_start (GError **error)
{
  /* Or each of nvcodec's older decoders opens a display that nothing uses. */
  g_setenv ("GST_GL_WINDOW", "none", FALSE);
  if (!gst_init_check (NULL, NULL, error) || !load_plugin (error))
    return FALSE;
  GST_DEBUG_CATEGORY_INIT (cuv_command_debug, "cudavision", 0, "The command");
  open_gpu ();
  if (cuda_context)
    prefer_gpu_decoders ();
  return TRUE;
}

gboolean
cuv_runtime_has_gpu (void)
{
  return cuda_context != NULL;
}

gboolean
cuv_runtime_has_gpu_decoders (void)
{
  return has_gpu_decoders;
}

GstElement *
cuv_pipeline_new (void)
{
  GstElement *pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));

  if (cuda_context)
    gst_element_set_context (pipeline, cuda_context);
  return pipeline;
}

GstElement *
cuv_bin_make (GstElement *bin, const gchar *factory, GError **error)
{
  GstElement *element = gst_element_factory_make (factory, NULL);

  if (element)
    gst_bin_add (GST_BIN (bin), element);
  else
    g_set_error (error, CUV_ERROR, CUV_ERROR_NOT_FOUND,
        "The GStreamer element \"%s\" is not installed", factory);
  return element;
}

void
cuv_bin_expose (GstElement *bin, GstElement *child, const gchar *name)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (child, name);

  gst_element_add_pad (bin, gst_ghost_pad_new (name, pad));
}
