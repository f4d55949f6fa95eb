/* A subject in a harness, with a log of all that it puts out. */
#pragma once

#include "support/harness.h"
#include "support/subject.h"

#define TEST_CUDA_CAPS "video/x-raw(memory:CUDAMemory)"

typedef struct
{
  TestSubject subject;
  GstHarness *harness;
  GstHarness *uploader; /* made when it is first needed */
  GstVideoInfo info;
  gboolean uploads; /* cudaupload does not take every format */
  guint32 seed; /* of the scene */
  GPtrArray *log; /* test_summarise() of each output */
  GstBuffer *last; /* the newest output */
} TestStream;

TestStream *test_stream_new (const TestSubject *subject);
void test_stream_free (TestStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestStream, test_stream_free)

GstVideoInfo test_video (GstVideoFormat format, gint width, gint height);
/* Sends caps, with the memory that the stream's subject asks for now. */
void test_stream_set_video (TestStream *stream, GstVideoInfo info);

/* Takes @buffer, which holds video like @info, to where the stream has its
 * frames. */
GstBuffer *test_stream_place (
    TestStream *stream, const GstVideoInfo *info, GstBuffer *buffer);
/* Frame @index of the scene, placed so. */
GstBuffer *test_stream_frame (TestStream *stream, guint index);

/* Drops the other messages. */
void test_assert_no_error (GstBus *bus);

/* Takes @buffer, and fails the test unless one output comes of it. */
void test_stream_push (TestStream *stream, GstBuffer *buffer);
/* Pushes the frames first..end-1 of the scene. */
void test_stream_play (TestStream *stream, guint first, guint end);
/* A new stream that has played the first @n_frames. */
TestStream *test_stream_run (
    const TestSubject *subject, GstVideoInfo info, guint n_frames);

/* A line for each of "mask", "objects", "picture" and "json" that @buffer has.
 * The picture's does not depend on the order and layout of its samples. */
gchar *test_summarise (GstBuffer *buffer, const GstCaps *caps);

/* Compares the logs from their ends, as far as @reference goes back. Only the
 * lines that begin with @part count, so "" is all. */
void test_stream_assert_same (
    const TestStream *stream, const TestStream *reference, const gchar *part);
