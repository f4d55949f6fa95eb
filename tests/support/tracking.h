/* Shows boxes to cudavisiontrack, and reads its tracks and messages. */
#pragma once

#include "meta/finding.h"
#include "support/harness.h"

typedef struct
{
  GstHarness *harness;
  GstElement *element;
  gint width, height;
  GstClockTime time, step; /* of the next frame, and between frames */
  GstBuffer *last; /* the newest output */
  GArray *tracks; /* its GstCudaVisionFindings */
} TestTracking;

/* 400x300 at 10 frames a second. */
TestTracking *test_tracking_new (const gchar *properties);
void test_tracking_free (TestTracking *tracking);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestTracking, test_tracking_free)

void test_tracking_set_size (TestTracking *tracking, gint width, gint height);

/* The next frame, without objects. */
GstBuffer *test_tracking_new_frame (TestTracking *tracking);
/* Takes @frame, and returns the number of objects that come out. */
guint test_tracking_push (TestTracking *tracking, GstBuffer *frame);
/* A frame with a person, whom a negative @confidence leaves without one. */
guint test_tracking_show (
    TestTracking *tracking, CuvRect box, gdouble confidence);
void test_tracking_show_nothing (TestTracking *tracking, guint n_frames);

/* A person of 30x80 pixels who stands on @x, @y. */
CuvRect test_person (gint x, gint y);
/* Shows one at each step from the first place up to the second. */
void test_tracking_walk (TestTracking *tracking, gint from_x, gint from_y,
    gint to_x, gint to_y, gint n_steps);

#define TEST_TRACK(tracking, index) \
  (&g_array_index ((tracking)->tracks, GstCudaVisionFinding, index))

/* The oldest message's fields, which the caller frees. There must be one. */
GstStructure *test_tracking_pop (TestTracking *tracking);
/* @expected lists the new messages with their track ids, as in
 * "gate forward 1, zone-left door 2". */
void test_tracking_expect (TestTracking *tracking, const gchar *expected);
