/* An overlay in a harness, and grey frames on which its work shows. */
#pragma once

#include "support/findings.h"
#include "support/harness.h"

#define TEST_GREY_WIDTH 160
#define TEST_GREY_HEIGHT 120
#define TEST_GREY 0x808080

#define test_assert_rect(actual, ...) \
  G_STMT_START \
  { \
    CuvRect got = actual; \
    fail_if (memcmp (&got, &(CuvRect){ __VA_ARGS__ }, sizeof got), \
        "%dx%d at %d,%d", got.width, got.height, got.x, got.y); \
  } \
  G_STMT_END

GstHarness *test_overlay_new (TestBackend backend, const gchar *properties);
void test_overlay_set (
    GstHarness *harness, const gchar *name, const gchar *value);

/* BGRx, without metadata. */
GstBuffer *test_grey_frame (void);
guint32 test_pixel_at (GstBuffer *frame, gint x, gint y);

/* These take @frame, and push it. */
GstBuffer *test_paint (GstHarness *harness, GstBuffer *frame);
/* The bounds of what changes in it. */
CuvRect test_find_paint (GstHarness *harness, GstBuffer *frame);
void test_assert_no_warning (GstHarness *harness, GstBuffer *frame);
