/* Feeds prepared frames to the pipeline that is measured. */
#include "feed.h"

#include "crowd.h"

BenchPipeline *
bench_pipeline_new (const gchar *description, GError **error)
{
  return gst_parse_launch_full (
      description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
}

void
bench_pipeline_free (BenchPipeline *pipeline)
{
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_object_unref (pipeline);
}

gboolean
bench_pipeline_wait (
    BenchPipeline *pipeline, GstMessageType type, GError **error)
{
  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
          GST_CLOCK_TIME_NONE, type | GST_MESSAGE_ERROR);

  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR)
    return TRUE;
  gst_message_parse_error (message, error, NULL);
  return FALSE;
}

GstElement *
bench_pipeline_get_last (BenchPipeline *pipeline)
{
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstPad) pad = gst_pad_get_peer (sink->sinkpads->data);

  return gst_pad_get_parent_element (pad);
}

/* Takes all messages that wait, as an application would. Fails with the first
 * error among them, or else if @flow is one. */
static gboolean
check_flow (BenchFeed *feed, GstFlowReturn flow, GError **error)
{
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (
      GST_ELEMENT_BUS (feed->pipeline), GST_MESSAGE_ERROR);

  if (message)
    gst_message_parse_error (message, error, NULL);
  else if (flow != GST_FLOW_OK)
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
        "The pipeline refused the frames: %s", gst_flow_get_name (flow));
  return !message && flow == GST_FLOW_OK;
}

static GstBufferPool *
take_offered_pool (BenchFeed *feed, GstCaps *caps)
{
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstBufferPool *pool = NULL;

  if (gst_pad_query (feed->pad, query) &&
      gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  return pool;
}

/* As a file would. Without an answer, elements ask again with every frame. */
static GstPadProbeReturn
answer_latency (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (GST_QUERY_TYPE (info->data) != GST_QUERY_LATENCY)
    return GST_PAD_PROBE_OK;
  gst_query_set_latency (info->data, FALSE, 0, GST_CLOCK_TIME_NONE);
  return GST_PAD_PROBE_HANDLED;
}

static void
start_stream (BenchFeed *feed)
{
  const GstVideoInfo *info = &feed->frames->info;
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (info);
  GstStructure *config;
  GstSegment segment;

  gst_pad_add_probe (
      feed->pad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, answer_latency, NULL, NULL);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_send_event (feed->pad, gst_event_new_stream_start ("bench"));
  gst_pad_send_event (feed->pad, gst_event_new_caps (caps));
  gst_pad_send_event (feed->pad, gst_event_new_segment (&segment));

  if (feed->frames->memory == BENCH_MEMORY_POOL)
    feed->pool = take_offered_pool (feed, caps);
  if (!feed->pool)
    feed->pool = gst_video_buffer_pool_new ();
  config = gst_buffer_pool_get_config (feed->pool);
  gst_buffer_pool_config_set_params (config, caps, info->size, 0, 0);
  gst_buffer_pool_set_config (feed->pool, config);
  gst_buffer_pool_set_active (feed->pool, TRUE);
}

BenchFeed *
bench_feed_new (
    const gchar *description, const BenchFrames *frames, GError **error)
{
  g_autofree gchar *text =
      g_strdup_printf ("%s%s ! " BENCH_SINK " name=sink async=false",
          frames->memory == BENCH_MEMORY_CUDA
              ? "cudaupload ! video/x-raw(memory:CUDAMemory) ! "
              : "",
          description);
  BenchPipeline *pipeline = bench_pipeline_new (text, error);
  BenchFeed *feed;

  if (!pipeline)
    return NULL;
  feed = g_new0 (BenchFeed, 1);
  feed->pipeline = pipeline;
  feed->frames = frames;
  feed->pad =
      gst_bin_find_unlinked_pad (GST_BIN (feed->pipeline), GST_PAD_SINK);
  if (gst_element_set_state (feed->pipeline, GST_STATE_PLAYING) ==
      GST_STATE_CHANGE_FAILURE) {
    check_flow (feed, GST_FLOW_ERROR, error);
    bench_feed_free (feed);
    return NULL;
  }
  if (frames->n_objects > 0) {
    g_autoptr (GstElement) last = bench_pipeline_get_last (pipeline);

    bench_crowd_attach (last->sinkpads->data, frames);
  }
  start_stream (feed);
  return feed;
}

void
bench_feed_free (BenchFeed *feed)
{
  if (feed->pool)
    gst_buffer_pool_set_active (feed->pool, FALSE);
  gst_clear_object (&feed->pool);
  gst_clear_object (&feed->pad);
  bench_pipeline_free (feed->pipeline);
  g_free (feed);
}

static GstFlowReturn
push_frame (BenchFeed *feed, gint index)
{
  const BenchFrames *frames = feed->frames;
  gsize size = frames->info.size;
  gsize offset = index * size % g_mapped_file_get_length (frames->file);
  gchar *bytes = g_mapped_file_get_contents (frames->file) + offset;
  GstBuffer *buffer;

  if (frames->memory == BENCH_MEMORY_CUDA) {
    buffer = gst_buffer_new_wrapped_full (
        GST_MEMORY_FLAG_READONLY, bytes, size, 0, size, NULL, NULL);
  } else {
    GstFlowReturn flow =
        gst_buffer_pool_acquire_buffer (feed->pool, &buffer, NULL);

    if (flow != GST_FLOW_OK)
      return flow;
    gst_buffer_fill (buffer, 0, bytes, size);
  }
  GST_BUFFER_DURATION (buffer) = GST_SECOND / frames->info.fps_n;
  GST_BUFFER_PTS (buffer) = index * GST_BUFFER_DURATION (buffer);
  return gst_pad_chain (feed->pad, buffer);
}

gboolean
bench_feed_push (BenchFeed *feed, gint first, gint end, GError **error)
{
  for (gint index = first; index < end; index++) {
    if (!check_flow (feed, push_frame (feed, index), error))
      return FALSE;
  }
  return TRUE;
}

gboolean
bench_feed_finish (BenchFeed *feed, GError **error)
{
  gst_pad_send_event (feed->pad, gst_event_new_eos ());
  return bench_pipeline_wait (feed->pipeline, GST_MESSAGE_EOS, error);
}
