/* Turning and stretching pictures, and the boxes in them. */
#include <math.h>

#include "frame/pixel.h"
#include "frame/view.h"
#include "support/picture.h"
#include "support/suite.h"

#define WIDTH 37
#define HEIGHT 19

static CuvView
make_view (guint turn, gint pixel_width, gint pixel_height)
{
  CuvView view = cuv_view_for_pixels (WIDTH, HEIGHT, pixel_width, pixel_height);

  view.mirrors_x = turn & 1;
  view.mirrors_y = turn >> 1 & 1;
  view.transposes = turn >> 2 & 1;
  return view;
}

/* Channel @c at a point of @frame, in floating point. */
static gdouble
interpolate (const CuvFrame *frame, gboolean gray, gint c, const gdouble at[2])
{
  gdouble x = CLAMP (at[0] - 0.5, 0, frame->width - 1);
  gdouble y = CLAMP (at[1] - 0.5, 0, frame->height - 1);
  gdouble sum = 0;

  for (gint row = (gint) y; row <= ceil (y); row++) {
    for (gint column = (gint) x; column <= ceil (x); column++)
      sum += (1 - fabs (column - x)) * (1 - fabs (row - y)) *
          (gray ? (gint) cuv_frame_read_luma (frame, column, row)
                : cuv_pixel_channel (
                      cuv_frame_read_pixel (frame, column, row), c));
  }
  return sum;
}

/* Returns the checksum of the pixels. */
static guint
check_view (const TestPicture *picture, CuvView view, gboolean gray)
{
  gboolean stretches =
      view.stretched_width * view.stretched_height != WIDTH * HEIGHT;
  CuvScratch memory = { 0 };
  g_autofree guint8 *bytes = NULL;
  CuvFrame shown;
  guint checksum = 0;

  fail_unless (cuv_view_draw (
      &view, picture->backend, &picture->frame, gray, &memory, &shown, NULL));
  fail_unless_equals_int (
      view.transposes ? shown.height : shown.width, view.stretched_width);
  fail_unless_equals_int (
      view.transposes ? shown.width : shown.height, view.stretched_height);
  bytes = test_download (picture->backend, memory.memory,
      (gsize) shown.component[0].stride * shown.height);
  for (gint i = 0; i < shown.width * shown.height; i++) {
    gint x = i % shown.width, y = i / shown.width;
    gdouble at[2] = { x + 0.5, y + 0.5 };

    cuv_view_store_point (&view, &at[0], &at[1]);
    for (gint c = 0; c < (gray ? 1 : 3); c++) {
      guint8 value = bytes[y * shown.component[0].stride +
          x * shown.component[0].step + c];

      /* Weights of 8 bits lose up to a level, and rounding half a level. */
      if (fabs (value - interpolate (&picture->host, gray, c, at)) >
          (stretches ? 1.6 : 1e-6))
        fail ("%s: %d,%d is wrong", picture->info.finfo->name, x, y);
      checksum = checksum * 31 + value;
    }
  }
  cuv_backend_release (picture->backend, memory.memory);
  return checksum;
}

static guint
check_views (TestBackend which)
{
  static const gint pixels[][2] = { { 1, 1 }, { 2, 1 }, { 3, 7 } };
  g_autoptr (CuvBackend) backend = test_backend_new (which);
  guint checksum = 0;

  for (guint i = 0; i < test_n_formats; i++) {
    g_autoptr (TestPicture) picture =
        test_picture_new (backend, test_formats[i], WIDTH, HEIGHT, 0);

    test_picture_fill_noise (picture, i);
    for (guint turn = 0; turn < 8; turn++) {
      const gint *pixel = pixels[(i + turn) % G_N_ELEMENTS (pixels)];
      CuvView view = make_view (turn, pixel[0], pixel[1]);

      checksum += check_view (picture, view, TRUE);
      checksum += check_view (picture, view, FALSE);
    }
  }
  return checksum;
}

GST_START_TEST (pixels_come_from_their_points)
{
  guint checksum = check_views (__i__);

  if (__i__ == TEST_CUDA)
    fail_unless_equals_int (checksum, check_views (TEST_CPU));
}
GST_END_TEST

GST_START_TEST (only_unusual_pixels_are_stretched)
{
  static const gint cases[][6] = {
    /* The frame, its pixels, and the stretched frame. */
    { 720, 576, 16, 11, 720, 576 },
    { 720, 480, 8, 9, 720, 480 },
    { 720, 480, 3, 2, 720, 480 },
    { 720, 480, 2, 3, 720, 480 },
    { 720, 480, 0, 1, 720, 480 },
    { 352, 576, 24, 11, 768, 576 },
    { 704, 288, 6, 11, 704, 528 },
    { 8192, 4096, 2, 1, 8192, 2048 },
    { 640, 480, 1, G_MAXINT, 1, 8192 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const gint *c = cases[i];
    CuvView view = cuv_view_for_pixels (c[0], c[1], c[2], c[3]);

    fail_unless_equals_int (view.stretched_width, c[4]);
    fail_unless_equals_int (view.stretched_height, c[5]);
  }
}
GST_END_TEST

GST_START_TEST (boxes_lose_no_pixel_on_the_way)
{
  for (guint turn = 0; turn < 8; turn++) {
    CuvView view = make_view (turn, 7, 3);

    for (gint x = 0; x + 3 <= WIDTH; x++) {
      CuvRect box = cuv_view_store_box (
          &view, cuv_view_show_box (&view, (CuvRect){ x, 2, 3, 4 }));

      fail_unless (box.x <= x && box.x >= MAX (x - 1, 0));
      fail_unless (box.x + box.width >= x + 3 &&
          box.x + box.width <= MIN (x + 4, WIDTH));
      fail_unless (box.y == 2 && box.height == 4);
    }
  }
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, pixels_come_from_their_points);
  tcase_add_test (tcase, only_unusual_pixels_are_stretched);
  tcase_add_test (tcase, boxes_lose_no_pixel_on_the_way);
}

TEST_MAIN ("view", add_tests)
