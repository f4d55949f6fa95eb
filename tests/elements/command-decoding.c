/* The command behind a decoder that gives frames in GPU memory. The
 * emulated GPU decodes nothing, so a stand-in negotiates as nvcodec's do. */
#include "config.h"

#include <glib/gstdio.h>
#include <gst/video/gstvideodecoder.h>
#include <signal.h>
#include <unistd.h>

#include "commands.h"
#include "support/pipeline.h"

#define N_FRAMES 4

static gboolean is_refusing;
static gint n_frames_on_gpu, n_refusals;

#ifdef HAVE_CUDA
#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudamemory.h>
#include <gst/cuda/gstcudautils.h>

#define ON_GPU GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY

typedef struct
{
  GstVideoDecoder parent;
  GstCudaContext *context;
} StandIn;

typedef GstVideoDecoderClass StandInClass;

GType stand_in_get_type (void);
G_DEFINE_TYPE (StandIn, stand_in, GST_TYPE_VIDEO_DECODER)

/* It makes no context, as it must get the command's. */
static void
set_context (GstElement *element, GstContext *context)
{
  gst_cuda_handle_set_context (
      element, context, 0, &((StandIn *) element)->context);
}

static gboolean
close_decoder (GstVideoDecoder *decoder)
{
  gst_clear_object (&((StandIn *) decoder)->context);
  return TRUE;
}

static gboolean
set_format (GstVideoDecoder *decoder, GstVideoCodecState *input)
{
  GstVideoCodecState *output = gst_video_decoder_set_output_state (decoder,
      GST_VIDEO_FORMAT_NV12, input->info.width, input->info.height, input);

  gst_video_codec_state_unref (output);
  return TRUE;
}

static gboolean
is_gpu_memory_allowed (GstVideoDecoder *decoder)
{
  g_autoptr (GstCaps) allowed = gst_pad_get_allowed_caps (decoder->srcpad);

  for (guint i = 0; allowed && i < gst_caps_get_size (allowed); i++) {
    if (gst_caps_features_contains (gst_caps_get_features (allowed, i), ON_GPU))
      return TRUE;
  }
  return FALSE;
}

static gboolean
negotiate (GstVideoDecoder *decoder)
{
  GstVideoCodecState *output = gst_video_decoder_get_output_state (decoder);

  gst_caps_take (&output->caps, gst_video_info_to_caps (&output->info));
  if (is_gpu_memory_allowed (decoder))
    gst_caps_set_features (
        output->caps, 0, gst_caps_features_from_string (ON_GPU));
  gst_video_codec_state_unref (output);
  return GST_VIDEO_DECODER_CLASS (stand_in_parent_class)->negotiate (decoder);
}

static void
offer_gpu_pool (StandIn *self, GstQuery *query, GstCaps *caps)
{
  GstBufferPool *pool = gst_cuda_buffer_pool_new (self->context);
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstVideoInfo info;
  guint size = 0;

  gst_video_info_from_caps (&info, caps);
  gst_buffer_pool_config_set_params (config, caps, info.size, 0, 0);
  gst_buffer_pool_set_config (pool, config);
  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_get_params (config, NULL, &size, NULL, NULL);
  gst_structure_free (config);
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  gst_query_add_allocation_pool (query, pool, size, 0, 0);
  gst_object_unref (pool);
}

static gboolean
decide_allocation (GstVideoDecoder *decoder, GstQuery *query)
{
  StandIn *self = (StandIn *) decoder;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  if (self->context &&
      gst_caps_features_contains (gst_caps_get_features (caps, 0), ON_GPU))
    offer_gpu_pool (self, query, caps);
  return GST_VIDEO_DECODER_CLASS (stand_in_parent_class)
      ->decide_allocation (decoder, query);
}

/* Like NVDEC, it learns only from a frame that it cannot take the stream. */
static GstFlowReturn
handle_frame (GstVideoDecoder *decoder, GstVideoCodecFrame *frame)
{
  GstFlowReturn flow = is_refusing
      ? GST_FLOW_NOT_NEGOTIATED
      : gst_video_decoder_allocate_output_frame (decoder, frame);

  n_refusals += is_refusing;
  if (flow != GST_FLOW_OK) {
    gst_video_decoder_release_frame (decoder, frame);
    return flow;
  }
  gst_buffer_memset (frame->output_buffer, 0, 128, G_MAXSIZE);
  n_frames_on_gpu +=
      gst_is_cuda_memory (gst_buffer_peek_memory (frame->output_buffer, 0));
  return gst_video_decoder_finish_frame (decoder, frame);
}

static void
stand_in_class_init (StandInClass *decoder)
{
  static GstStaticPadTemplate sink = GST_STATIC_PAD_TEMPLATE (
      "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS ("video/x-vp8"));
  static GstStaticPadTemplate source =
      GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS,
          GST_STATIC_CAPS (GST_VIDEO_CAPS_MAKE (
              "NV12") ";" GST_VIDEO_CAPS_MAKE_WITH_FEATURES (ON_GPU, "NV12")));
  GstElementClass *element = GST_ELEMENT_CLASS (decoder);

  gst_element_class_set_static_metadata (element, "Stand-in",
      "Codec/Decoder/Video/Hardware", "Gives grey frames", "gst-cudavision");
  gst_element_class_add_static_pad_template (element, &sink);
  gst_element_class_add_static_pad_template (element, &source);
  element->set_context = set_context;
  decoder->close = close_decoder;
  decoder->set_format = set_format;
  decoder->negotiate = negotiate;
  decoder->decide_allocation = decide_allocation;
  decoder->handle_frame = handle_frame;
}

static void
stand_in_init (StandIn *self)
{
}
#endif

static void
write_video (const gchar *path)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (TEST_CPU,
      "videotestsrc num-buffers=%d ! "
      "video/x-raw,format=I420,width=64,height=48 "
      "! vp8enc ! webmmux ! filesink location=\"%s\"",
      N_FRAMES, path);
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstMessage) end = NULL;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  end = gst_bus_timed_pop_filtered (
      bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  fail_unless_equals_int (GST_MESSAGE_TYPE (end), GST_MESSAGE_EOS);
}

/* `redact` fails unless every frame was written. */
static void
scan_and_redact (gboolean refuses)
{
  g_autofree gchar *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree gchar *input = g_build_filename (folder, "in.webm", NULL);
  g_autofree gchar *output = g_build_filename (folder, "out.mp4", NULL);
  const gchar *scan[] = { "scan", input, NULL };
  const gchar *redact[] = { "redact", input, output, "--cascade",
    test_careless_cascade (), NULL };

  is_refusing = refuses;
  n_frames_on_gpu = n_refusals = 0;
  write_video (input);
  fail_unless_equals_int (
      cuv_scan_main (G_N_ELEMENTS (scan) - 1, (char **) scan), 0);
  fail_unless_equals_int (
      cuv_redact_main (G_N_ELEMENTS (redact) - 1, (char **) redact), 0);
  fail_unless (g_unlink (input) == 0 && g_unlink (output) == 0);
  fail_unless (g_rmdir (folder) == 0);
}

GST_START_TEST (frames_stay_on_the_gpu)
{
  scan_and_redact (FALSE);
  /* `redact` reads twice. */
  fail_unless_equals_int (n_frames_on_gpu, 3 * N_FRAMES);
}
GST_END_TEST

GST_START_TEST (the_cpu_decodes_what_the_gpu_refuses)
{
  scan_and_redact (TRUE);
  fail_unless (n_refusals >= 2);
  fail_unless_equals_int (n_frames_on_gpu, 0);
}
GST_END_TEST

typedef struct
{
  gchar *address, *video; /* the second comes to the first after a while */
  gint n_connections, n_failures, n_frames;
} Camera;

static GstPadProbeReturn
stop_at_first_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Camera *camera = data;

  if (camera->n_frames++ == 0)
    (void) raise (SIGTERM);
  return GST_PAD_PROBE_OK;
}

/* Each connection has one tee. Stops `watch` at a frame, or if none comes. */
static gboolean
on_element_added (GSignalInvocationHint *hint, guint n_values,
    const GValue *values, gpointer data)
{
  GstElement *element = g_value_get_object (&values[1]);
  Camera *camera = data;

  if (GST_IS_VIDEO_DECODER (element))
    gst_pad_add_probe (GST_VIDEO_DECODER_SRC_PAD (element),
        GST_PAD_PROBE_TYPE_BUFFER, stop_at_first_frame, camera, NULL);
  if (!g_str_has_prefix (GST_OBJECT_NAME (element), "tee"))
    return TRUE;
  if (camera->n_connections == camera->n_failures)
    fail_unless (g_rename (camera->video, camera->address) == 0);
  if (camera->n_connections++ > 2)
    (void) raise (SIGTERM);
  return TRUE;
}

/* The first @n_failures connections get no video. */
static void
watch_until_a_frame (gboolean refuses, gint n_failures)
{
  g_autofree gchar *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree gchar *address = g_build_filename (folder, "door.webm", NULL);
  g_autofree gchar *video = g_build_filename (folder, "in.webm", NULL);
  g_autofree gchar *config = g_build_filename (folder, "cameras.ini", NULL);
  g_autofree gchar *text =
      g_strconcat ("[camera door]\nuri=file://", address, NULL);
  const gchar *watch[] = { "watch", config, NULL };
  Camera camera = { address, video, .n_failures = n_failures };
  guint added;
  gulong hook;

  is_refusing = refuses;
  n_frames_on_gpu = n_refusals = 0;
  write_video (video);
  fail_unless (g_file_set_contents (address, "", -1, NULL));
  fail_unless (g_file_set_contents (config, text, -1, NULL));
  added = g_signal_lookup ("element-added", GST_TYPE_BIN);
  hook = g_signal_add_emission_hook (added, 0, on_element_added, &camera, NULL);
  fail_unless_equals_int (
      cuv_watch_main (G_N_ELEMENTS (watch) - 1, (char **) watch), 0);
  g_signal_remove_emission_hook (added, hook);
  fail_unless (camera.n_frames > 0);
  fail_unless (g_unlink (address) == 0 && g_unlink (config) == 0);
  fail_unless (g_rmdir (folder) == 0);
}

GST_START_TEST (a_camera_that_the_gpu_refuses_is_watched_on_the_cpu)
{
  g_autofree gchar *path = NULL, *said = NULL;
  gint log = g_file_open_tmp (NULL, &path, NULL),
       terminal = dup (STDERR_FILENO);

  fail_unless (log >= 0 && terminal >= 0 && dup2 (log, STDERR_FILENO) >= 0);
  watch_until_a_frame (TRUE, 0);
  fail_unless (dup2 (terminal, STDERR_FILENO) >= 0);
  fail_unless (close (log) == 0 && close (terminal) == 0);
  fail_unless (
      g_file_get_contents (path, &said, NULL, NULL) && g_unlink (path) == 0);
  fail_unless (strstr (said, "door: The GPU gave no frame: "), "%s", said);
  fail_unless (n_refusals > 0);
  fail_unless_equals_int (n_frames_on_gpu, 0);
}
GST_END_TEST

GST_START_TEST (a_camera_that_starts_badly_stays_on_the_gpu)
{
  watch_until_a_frame (FALSE, 1);
  fail_unless (n_frames_on_gpu > 0);
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  g_autoptr (GstElementFactory) encoder = gst_element_factory_find ("vp8enc");

  if (!encoder) {
    test_report_skip ("command-decoding", "GStreamer's vpx plugin is missing");
    return;
  }
#ifdef HAVE_CUDA
  /* Above a real one. */
  gst_element_register (
      NULL, "standindec", GST_RANK_PRIMARY + 2, stand_in_get_type ());
#endif
  test_add_on_gpu (tcase, frames_stay_on_the_gpu);
  test_add_on_gpu (tcase, the_cpu_decodes_what_the_gpu_refuses);
  test_add_on_gpu (tcase, a_camera_that_the_gpu_refuses_is_watched_on_the_cpu);
  test_add_on_gpu (tcase, a_camera_that_starts_badly_stays_on_the_gpu);
}

TEST_MAIN ("command-decoding", add_tests)
