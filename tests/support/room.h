/* A grey room that someone enters, for tests of events. */
#pragma once

#include "support/harness.h"

#define TEST_ROOM_SIDE 64

typedef enum
{
  TEST_NOBODY,
  TEST_LEFT,
  TEST_RIGHT,
} TestVisitor;

/* A harness around cudabgfg. @rest is its properties, and what follows it. It
 * drops what comes out, until it is told otherwise. */
GstHarness *test_room_watch (TestBackend backend, const gchar *rest);

GstBuffer *test_room_frame (gsize side, GstClockTime time, TestVisitor visitor);
void test_room_push (
    GstHarness *harness, gsize side, GstClockTime time, TestVisitor visitor);
/* Frames from @first up to @end milliseconds, or down to it, @step apart. */
void test_room_film (GstHarness *harness, guint first, guint end, guint step,
    TestVisitor visitor);
/* Takes 8 ms. The model is then frozen, so that a visitor never fades. */
void test_room_learn (GstHarness *harness, gsize side, guint first_ms);

/* @expected lists the new events, as in "door+1000 door-2000 ". */
void test_room_expect (GstHarness *harness, const gchar *expected);
