/* Running pipelines, and feeding raw frames into them. */
#pragma once

#include "bench.h"

/* Drops its buffers without waiting for the clock. */
#define BENCH_SINK "fakesink sync=false enable-last-sample=false"

typedef GstElement BenchPipeline;

BenchPipeline *bench_pipeline_new (const gchar *description, GError **error);
void bench_pipeline_free (BenchPipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (BenchPipeline, bench_pipeline_free)

/* A new reference to the element before the sink called "sink". */
GstElement *bench_pipeline_get_last (BenchPipeline *pipeline);

/* Waits for a message of @type, or for an error. */
gboolean bench_pipeline_wait (
    BenchPipeline *pipeline, GstMessageType type, GError **error);

typedef struct
{
  BenchPipeline *pipeline;
  const BenchFrames *frames;
  GstPad *pad;
  GstBufferPool *pool;
} BenchFeed;

/* Plays @description between the frames and a sink called "sink". */
BenchFeed *bench_feed_new (
    const gchar *description, const BenchFrames *frames, GError **error);
void bench_feed_free (BenchFeed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (BenchFeed, bench_feed_free)

/* Pushes the frames first..end-1. */
gboolean bench_feed_push (
    BenchFeed *feed, gint first, gint end, GError **error);
/* Ends the stream, and waits until it has reached the sink. */
gboolean bench_feed_finish (BenchFeed *feed, GError **error);
