/* Whole pipelines, for what a harness cannot show: seeks, state changes,
 * branches and decoders. */
#pragma once

#include <gst/app/gstappsink.h>

#include "support/stream.h"

/* Like most applications, this sink does not ask for GstVideoMeta. */
#define TEST_SINK "appsink sync=false enable-last-sample=false"

typedef GstElement TestPipeline;

/* Stops the pipelines of a failed test, whose threads gst-check would wait for
 * without end. */
void test_watch_pipelines (TCase *tcase);

/* Not playing yet. `backend` is set on every element that has it. */
TestPipeline *test_pipeline_new (TestBackend backend, const gchar *format, ...)
    G_GNUC_PRINTF (2, 3);
void test_pipeline_free (TestPipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestPipeline, test_pipeline_free)

/* A source of @n_frames with a moving ball, in the memory of @subject. The
 * text is never freed. */
const gchar *test_source (const TestSubject *subject, guint n_frames);

/* Plays, and returns the next sample of the appsink called @sink, or NULL at
 * the end of the stream. An error on the bus fails the test. */
GstSample *test_pipeline_pull (TestPipeline *pipeline, const gchar *sink);
/* test_summarise() of all the samples up to the end. */
gchar *test_pipeline_drain (TestPipeline *pipeline, const gchar *sink);
/* The same, without what the regular expression @ignored matches. */
gchar *test_pipeline_drain_without (
    TestPipeline *pipeline, const gchar *sink, const gchar *ignored);
gchar *test_summarise_sample (GstSample *sample);
