/* The search for movers: its pixel work on both back ends, and its memory. */
#include "events/movers/movers.h"

#include <malloc.h>

#include "events/movers/outliner.h"
#include "events/movers/verdict.h"
#include "support/lane.h"
#include "support/picture.h"
#include "support/suite.h"

typedef struct
{
  CuvBackend *backend;
  TestPicture *picture;
  CuvOutliner *outliner;
} Rig;

static Rig
rig_new (TestBackend kind, GstVideoFormat format, gint width, gint height)
{
  CuvBackend *backend = test_backend_new (kind);

  return (Rig){ backend, test_picture_new (backend, format, width, height, 3),
    cuv_outliner_new (backend, width, height, NULL) };
}

static void
rig_clear (Rig *rig)
{
  cuv_outliner_free (rig->outliner);
  test_picture_free (rig->picture);
  cuv_backend_free (rig->backend);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, rig_clear)

static const CuvOutlines *
look (const Rig *rig, const TestLane *lane, gdouble seconds, CuvSpared spared)
{
  test_lane_draw (lane, &rig->picture->host);
  test_picture_upload (rig->picture);
  cuv_outliner_start (rig->outliner, &rig->picture->frame, seconds, &spared,
      lane->exposure > 30);
  fail_unless (cuv_backend_finish (rig->backend, NULL));
  return cuv_outliner_get_outlines (rig->outliner);
}

static gboolean
is_outline (const CuvOutlines *outlines, gint x, gint y)
{
  gint cell = y / CUV_CELL_SIDE * outlines->cell_columns + x / CUV_CELL_SIDE;
  gint bit = y % CUV_CELL_SIDE * CUV_CELL_SIDE + x % CUV_CELL_SIDE;

  return (outlines->cells[cell] >> bit & 1) != 0;
}

GST_START_TEST (test_only_the_figure_has_an_outline_as_the_camera_changes)
{
  g_auto (Rig) rig =
      rig_new (__i__, GST_VIDEO_FORMAT_RGB, TEST_LANE_WIDTH, TEST_LANE_HEIGHT);
  TestLane lane = { .figure = { 60, 30, 12, 30 },
    .pan_x = 5,
    .pan_y = -3,
    .exposure = 25,
    .shade = 50,
    .seed = 1 };
  const CuvOutlines *outlines;
  guint n_on_rim = 0, n_outside = 0;

  look (&rig, &(TestLane){ 0 }, 0, (CuvSpared){ 0 });
  outlines = look (&rig, &lane, 0.1, (CuvSpared){ 0 });
  assert_equals_int (outlines->camera->shift_x, 5);
  assert_equals_int (outlines->camera->shift_y, -3);
  fail_unless (ABS (outlines->camera->gain * 100 / CUV_GAIN_ONE - 125) <= 5);
  /* The first rows have just come into view, and are learnt with their shade.
   */
  for (gint y = 3 + 2; y < outlines->height; y++) {
    for (gint x = 0; x < outlines->width; x++) {
      gboolean is_inside = x >= 60 && x < 72 && y >= 30 && y < 60;

      n_on_rim +=
          is_inside && (x == 60 || x == 71) && is_outline (outlines, x, y);
      n_outside += !is_inside && is_outline (outlines, x, y);
    }
  }
  assert_equals_int (n_on_rim, 60);
  assert_equals_int (n_outside, 0);
}
GST_END_TEST

GST_START_TEST (test_back_ends_give_the_same_outlines)
{
  static const struct
  {
    GstVideoFormat format;
    gint width, height, n_frames;
  } cases[] = {
    { GST_VIDEO_FORMAT_BGRx, 157, 91, 16 },
    { GST_VIDEO_FORMAT_I420, 321, 241, 5 },
    { GST_VIDEO_FORMAT_NV12, 960, 540, 4 },
    { GST_VIDEO_FORMAT_GRAY8, 3000, 3, 4 },
    { GST_VIDEO_FORMAT_GRAY8, 5, 70, 4 },
    { GST_VIDEO_FORMAT_GRAY8, 1, 1, 4 },
  };
  guint n_marked = 0, n_shifts = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_auto (Rig) cpu =
        rig_new (TEST_CPU, cases[i].format, cases[i].width, cases[i].height);
    g_auto (Rig) gpu =
        rig_new (TEST_CUDA, cases[i].format, cases[i].width, cases[i].height);

    for (gint n = 0; n < cases[i].n_frames; n++) {
      TestLane lane = { .figure = { 4 * MIN (n, 6) - 4, 50, 14, 40 },
        .pan_x = n % 3 * 2,
        .pan_y = -(n % 4),
        .exposure = n % 5 * 12,
        .shade = n * 9,
        .rain = 20,
        .seed = n };
      CuvSpared spared = {
        { { 0, 0, MIN (cases[i].width, 30), MIN (cases[i].height, 70) } }, n % 2
      };
      gdouble seconds = n % 6 == 5 ? 1.3 : 0.08;
      const CuvOutlines *expected = look (&cpu, &lane, seconds, spared);
      const CuvOutlines *found = look (&gpu, &lane, seconds, spared);

      fail_unless (
          !memcmp (found->camera, expected->camera, sizeof *found->camera),
          "case %d, frame %d", (gint) i, n);
      n_shifts += found->camera->shift_x != 0;
      for (gint cell = 0; cell < found->cell_columns * found->cell_rows;
           cell++) {
        if (found->cells[cell] != expected->cells[cell])
          fail ("case %d, frame %d, cell %d", (gint) i, n, cell);
        n_marked += found->cells[cell] != 0;
      }
    }
  }
  fail_unless (n_marked > 1000 && n_shifts > 10);
}
GST_END_TEST

/* Of a blob that goes steadily on for a second. */
typedef struct
{
  gfloat width, height, cells, outline, fresh, relit, covered, habit, clutter;
  gfloat across, down; /* pixels a frame */
  CuvVerdict verdict;
} Passage;

static CuvVerdict
judge (const Passage *blob)
{
  g_autofree CuvTrail *trail = g_new0 (CuvTrail, 1);

  for (gint n = 0; n <= 10; n++) {
    gfloat x = blob->across * (gfloat) n, y = blob->down * (gfloat) n;

    cuv_trail_add (trail,
        &(CuvStep){ .moment.time = n * GST_SECOND / 10,
            .measures.of = { [CUV_MEASURE_OUTLINE] = blob->outline,
                [CUV_MARK_FRESH] = blob->fresh,
                [CUV_MARK_RELIT] = blob->relit,
                [CUV_MARK_COVERED] = blob->covered,
                [CUV_MEASURE_X] = x + blob->width / 2,
                [CUV_MEASURE_LEFT] = x,
                [CUV_MEASURE_RIGHT] = x + blob->width,
                [CUV_MEASURE_Y] = y + blob->height / 2,
                [CUV_MEASURE_TOP] = y,
                [CUV_MEASURE_BOTTOM] = y + blob->height,
                [CUV_MEASURE_CELLS] = blob->cells,
                [CUV_MEASURE_HABIT] = blob->habit,
                [CUV_MEASURE_CLUTTER] = blob->clutter } });
  }
  return cuv_verdict_reach (trail, 0).verdict;
}

GST_START_TEST (test_things_are_told_from_their_likenesses)
{
  /* Each likeness is followed by a thing that differs in one respect. */
  static const Passage blobs[] = {
    { 24, 12, 14, 60, 18, 40, 30, 0, 0, 2, 0, CUV_VERDICT_HAZE },
    { 24, 12, 14, 60, 40, 40, 30, 0, 0, 2, 0, CUV_VERDICT_TRAVELS },
    { 18, 50, 24, 140, 110, 22, 5, 0, 0, 2, 0, CUV_VERDICT_LIGHT },
    { 18, 30, 24, 140, 110, 22, 5, 0, 0, 2, 0, CUV_VERDICT_TRAVELS },
    { 60, 36, 100, 500, 300, 40, 50, 0, 0, 1.5F, 0, CUV_VERDICT_IN_PLACE },
    { 60, 36, 100, 500, 300, 40, 200, 0, 0, 1.5F, 0, CUV_VERDICT_TRAVELS },
    { 24, 24, 28, 140, 70, 0, 25, 0.1F, 0.1F, 1.5F, 0, CUV_VERDICT_HABITUAL },
    { 24, 24, 28, 140, 70, 0, 25, 0.1F, 0, 1.5F, 0, CUV_VERDICT_TRAVELS },
    { 45, 35, 50, 200, 80, 0, 40, 0.3F, 0.3F, 6, 0, CUV_VERDICT_HABITUAL },
    { 45, 35, 50, 200, 160, 0, 40, 0.3F, 0.3F, 6, 0, CUV_VERDICT_TRAVELS },
    { 7, 6, 5, 20, 18, 0, 0, 0, 0, 0, 3, CUV_VERDICT_FALLS },
    { 7, 6, 5, 20, 18, 0, 0, 0, 0, 0, 1, CUV_VERDICT_TRAVELS },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (blobs); i++)
    assert_equals_string (cuv_verdict_explain (judge (&blobs[i])),
        cuv_verdict_explain (blobs[i].verdict));
}
GST_END_TEST

/* The frames are far apart, so that the hour is soon over. */
GST_START_TEST (test_an_hour_of_rain_takes_no_memory)
{
  g_autoptr (CuvBackend) backend = cuv_backend_new_cpu (1);
  g_autoptr (TestPicture) picture = test_picture_new (
      backend, GST_VIDEO_FORMAT_GRAY8, TEST_LANE_WIDTH, TEST_LANE_HEIGHT, 0);
  g_autoptr (CuvMovers) movers =
      cuv_movers_new (backend, TEST_LANE_WIDTH, TEST_LANE_HEIGHT, NULL);
  gsize settled = 0;
  guint n_ids = 0;

  for (guint n = 0; n < 900; n++) {
    const CuvMovement *movement;

    test_lane_draw (&(TestLane){ .rain = 250, .seed = n }, &picture->host);
    cuv_movers_start (
        movers, &picture->host, (CuvMoment){ .time = 4 * GST_SECOND * n });
    movement = cuv_movers_finish (movers, NULL, NULL, NULL);
    for (guint i = 0; i < movement->n_movers; i++)
      n_ids = MAX (n_ids, movement->movers[i].id);
    if (n == 100)
      settled = mallinfo2 ().uordblks;
  }
  fail_unless (mallinfo2 ().uordblks <= settled + 4096);
  fail_unless (n_ids > 200, "only %u regions came and went", n_ids);
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (
      tcase, test_only_the_figure_has_an_outline_as_the_camera_changes);
  test_add_on_gpu (tcase, test_back_ends_give_the_same_outlines);
  tcase_add_test (tcase, test_things_are_told_from_their_likenesses);
  tcase_add_test (tcase, test_an_hour_of_rain_takes_no_memory);
}

TEST_MAIN ("movers", add_tests)
