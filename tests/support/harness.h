/* Driving the elements through GstHarness. */
#pragma once

#include <gst/check/gstharness.h>
#include <gst/video/video.h>

#include "cudavision.h"
#include "support/suite.h"

/* Sets `backend` on every element in @bin that has it. */
void test_set_backend (GstElement *bin, TestBackend backend);

/* A playing harness on @backend around a gst-launch description, with a bus. */
GstHarness *test_harness_new (TestBackend backend, const gchar *format, ...)
    G_GNUC_PRINTF (2, 3);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstHarness, gst_harness_teardown)

/* Negotiates video at 25 frames a second in system memory, and returns it. */
GstVideoInfo test_harness_set_video (
    GstHarness *harness, GstVideoFormat format, gint width, gint height);

/* The first element made by @factory. The harness keeps it alive. */
GstElement *test_harness_find (GstHarness *harness, const gchar *factory);
/* The oldest message of one of @types, dropping others; NULL if none waits. */
GstMessage *test_harness_pop (GstHarness *harness, GstMessageType types);
/* Fails unless such an error, warning or info waits, and has @words in it. */
void test_harness_expect (
    GstHarness *harness, GstMessageType type, const gchar *words);

/* Frame @index of test_draw_scene(), with its timestamp. */
GstBuffer *test_scene_buffer (
    const GstVideoInfo *info, guint32 seed, guint index);
/* The mask of @buffer, as rows without padding. */
GBytes *test_read_mask (GstBuffer *buffer);
