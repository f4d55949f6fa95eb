/* Tint, lines, outlines, redaction and captions on both back ends. */
#include "paint/painter.h"
#include "frame/pixel.h"
#include "support/picture.h"
#include "support/suite.h"

#define WHITE 0xffffff
#define GREEN 0x40ff40

static const CuvRedaction redactions[] = { CUV_REDACT_BLUR, CUV_REDACT_MOSAIC,
  CUV_REDACT_FILL };

/* A picture of noise, and what it was before any painting. */
typedef struct
{
  CuvBackend *backend;
  TestPicture *picture, *before;
} Canvas;

static Canvas
canvas_new (TestBackend kind, GstVideoFormat format, gint width, gint height)
{
  Canvas canvas = { .backend = test_backend_new (kind) };

  canvas.picture = test_picture_new (canvas.backend, format, width, height, 4);
  canvas.before = test_picture_new (canvas.backend, format, width, height, 4);
  test_picture_fill_noise (canvas.picture, 1);
  test_picture_fill_noise (canvas.before, 1);
  return canvas;
}

static void
canvas_clear (Canvas *canvas)
{
  test_picture_free (canvas->picture);
  test_picture_free (canvas->before);
  cuv_backend_free (canvas->backend);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Canvas, canvas_clear)

static void
canvas_paint (Canvas *canvas, const CuvPainting *painting)
{
  g_autoptr (CuvPainter) painter = cuv_painter_new (canvas->backend, NULL);

  fail_unless (
      cuv_painter_paint (painter, &canvas->picture->frame, painting, NULL));
  test_picture_download (canvas->picture);
}

static void
canvas_paint_box (Canvas *canvas, CuvRect box, CuvRedaction redaction)
{
  CuvPaintedBox painted = { box, GREEN };

  canvas_paint (canvas,
      &(CuvPainting){
          .boxes = &painted, .n_boxes = 1, .redaction = redaction });
}

static gint
canvas_sample (const Canvas *canvas, gint c, gint x, gint y)
{
  return *cuv_frame_sample (&canvas->picture->host, c, x, y);
}

static gboolean
canvas_changed (const Canvas *canvas, gint x, gint y)
{
  return cuv_frame_read_pixel (&canvas->picture->host, x, y) !=
      cuv_frame_read_pixel (&canvas->before->host, x, y);
}

/* Undoes the painting of @area's samples, and then nothing may differ: no other
 * pixel, no alpha and no padding. */
static void
assert_untouched_outside (Canvas *canvas, CuvRect area)
{
  const CuvFrame *frame = &canvas->picture->host;

  for (gint c = 0; c < cuv_frame_n_components (frame); c++) {
    for (gint i = 0; i < area.width * area.height; i++) {
      gint x = area.x + i % area.width;
      gint y = area.y + i / area.width;

      memcpy (cuv_frame_sample (frame, c, x, y) - frame->wide_samples,
          cuv_frame_sample (&canvas->before->host, c, x, y) -
              frame->wide_samples,
          1 + frame->wide_samples);
    }
  }
  fail_if (memcmp (canvas->picture->bytes, canvas->before->bytes,
               canvas->picture->info.size),
      "%s changed outside", GST_VIDEO_INFO_NAME (&canvas->picture->info));
}

static gboolean
contains (CuvRect box, gint inset, gint x, gint y)
{
  return x >= box.x + inset && x < box.x + box.width - inset &&
      y >= box.y + inset && y < box.y + box.height - inset;
}

GST_START_TEST (outlines_are_light_with_a_dark_edge)
{
  const CuvRect box = { 5, 3, 61, 39 };

  for (guint f = 0; f < test_n_formats; f++) {
    g_auto (Canvas) canvas = canvas_new (__i__, test_formats[f], 75, 47);
    const CuvFrame *frame = &canvas.picture->host;
    guint wrong = 0;

    canvas_paint_box (&canvas, box, CUV_REDACT_NONE);
    for (gint y = 0; y < frame->height; y++) {
      for (gint x = 0; x < frame->width; x++) {
        guint luma = cuv_frame_read_luma (frame, x, y);

        if (contains (box, 3, x, y) || !contains (box, 0, x, y))
          wrong += luma != cuv_frame_read_luma (&canvas.before->host, x, y);
        else
          wrong += contains (box, 2, x, y) ? luma > 16 : luma < 160;
      }
    }
    ck_assert_uint_eq (wrong, 0);
    for (gint c = 0; c < cuv_frame_n_components (frame); c++)
      ck_assert_int_eq (canvas_sample (&canvas, c, 6, 20),
          cuv_frame_encode (frame, c, GREEN));
    assert_untouched_outside (&canvas, box);
  }
}
GST_END_TEST

/* The largest difference between a sample in @box and its neighbour. */
static gint
find_sharpest_step (const Canvas *canvas, CuvRect box)
{
  gint sharpest = 0;

  for (gint c = 0; c < cuv_frame_n_components (&canvas->picture->host); c++) {
    for (gint y = box.y; y < box.y + box.height - 1; y++) {
      for (gint x = box.x; x < box.x + box.width - 1; x++) {
        gint here = canvas_sample (canvas, c, x, y);
        gint across = ABS (here - canvas_sample (canvas, c, x + 1, y));
        gint down = ABS (here - canvas_sample (canvas, c, x, y + 1));

        sharpest = cuv_max (sharpest, cuv_max (across, down));
      }
    }
  }
  return sharpest;
}

GST_START_TEST (redaction_leaves_no_detail_in_any_component)
{
  const CuvRect box = { 5, 3, 80, 78 };
  const CuvRect whole_chroma_samples = { 4, 2, 82, 80 };
  /* Means of noise lie close together. */
  const gint sharpest[] = { 8, 64, 0 };

  for (guint f = 0; f < test_n_formats; f++) {
    for (guint r = 0; r < G_N_ELEMENTS (redactions); r++) {
      g_auto (Canvas) canvas = canvas_new (__i__, test_formats[f], 91, 85);

      canvas_paint_box (&canvas, box, redactions[r]);
      ck_assert_int_le (find_sharpest_step (&canvas, box), sharpest[r]);
      assert_untouched_outside (&canvas, whole_chroma_samples);
    }
  }
}
GST_END_TEST

GST_START_TEST (mosaic_cells_are_means_and_follow_the_size)
{
  for (gint cell = 4; cell <= 32; cell *= 2) {
    g_auto (Canvas) canvas =
        canvas_new (__i__, GST_VIDEO_FORMAT_GRAY8, 160, 160);
    const CuvFrame *frame = &canvas.picture->host;
    gint side = 5 * cell;

    for (gint i = 0; i < 160 * 160; i++)
      *cuv_frame_sample (frame, 0, i % 160, i / 160) = i % 160 + i / 160 / 2;
    test_picture_upload (canvas.picture);
    canvas_paint_box (
        &canvas, (CuvRect){ 0, 0, side, side }, CUV_REDACT_MOSAIC);

    for (gint i = 0; i < side * side; i++) {
      gint x = i % side;
      gint y = i / side;
      gint mean = x - x % cell + cell / 2 + (y - y % cell + cell / 2) / 2;

      if (ABS (canvas_sample (&canvas, 0, x, y) - mean) > 1)
        ck_abort_msg ("cells of %d: %d,%d is not %d", cell, x, y, mean);
    }
  }
}
GST_END_TEST

/* Enough small ones to fill two batches, before or after the large one. */
GST_START_TEST (no_box_makes_a_coarser_one_finer)
{
  const CuvRect large = { 4, 6, 100, 80 };
  CuvPaintedBox boxes[150];

  for (guint i = 0; i < 4; i++) {
    g_auto (Canvas) alone = canvas_new (__i__, GST_VIDEO_FORMAT_NV12, 120, 90);
    g_auto (Canvas) all = canvas_new (__i__, GST_VIDEO_FORMAT_NV12, 120, 90);
    guint n_boxes = TEST_AMOUNT (G_N_ELEMENTS (boxes), i ? 9 : 130);

    for (gint b = 0; b < (gint) n_boxes; b++)
      boxes[b].box = (CuvRect){ 4 + b % 15 * 6, 6 + b / 15 * 7, 13, 11 };
    boxes[i < 2 ? 0 : n_boxes - 1].box = large;
    canvas_paint_box (&alone, large, redactions[i % 2]);
    canvas_paint (&all,
        &(CuvPainting){ .boxes = boxes,
            .n_boxes = n_boxes,
            .redaction = redactions[i % 2] });
    fail_if (memcmp (
        alone.picture->bytes, all.picture->bytes, all.picture->info.size));
  }
}
GST_END_TEST

GST_START_TEST (boxes_are_cut_at_the_frame)
{
  const CuvRect outside[] = { { -9, 0, 9, 9 }, { 33, 0, 9, 9 }, { 0, 17, 9, 9 },
    { 3, 3, 0, 5 }, { G_MAXINT, G_MAXINT, G_MAXINT, G_MAXINT } };
  g_auto (Canvas) canvas = canvas_new (__i__, GST_VIDEO_FORMAT_NV12, 33, 17);

  for (guint i = 0; i < G_N_ELEMENTS (outside); i++)
    canvas_paint_box (&canvas, outside[i], CUV_REDACT_FILL);
  assert_untouched_outside (&canvas, (CuvRect){ 0 });

  canvas_paint_box (
      &canvas, (CuvRect){ 20, -70000, G_MAXINT, 70010 }, CUV_REDACT_FILL);
  ck_assert_uint_eq (cuv_frame_read_pixel (&canvas.picture->host, 20, 9), 0);
  ck_assert_uint_eq (cuv_frame_read_pixel (&canvas.picture->host, 32, 0), 0);
  assert_untouched_outside (&canvas, (CuvRect){ 20, 0, 13, 10 });
}
GST_END_TEST

GST_START_TEST (each_of_thousands_of_boxes_is_painted)
{
  g_auto (Canvas) canvas = canvas_new (__i__, GST_VIDEO_FORMAT_RGB, 128, 72);
  CuvPaintedBox boxes[64 * 36];
  guint wrong = 0;

  for (gint i = 0; i < 64 * 36; i++)
    boxes[i] = (CuvPaintedBox){ { i % 64 * 2, i / 64 * 2, 3, 3 }, i };
  canvas_paint (&canvas, &(CuvPainting){ .boxes = boxes, .n_boxes = 64 * 36 });

  /* Where boxes overlap, the later one shows. */
  for (gint y = 0; y < 72; y++) {
    for (gint x = 0; x < 128; x++)
      wrong += cuv_frame_read_pixel (&canvas.picture->host, x, y) !=
          (guint) (y / 2 * 64 + x / 2);
  }
  ck_assert_uint_eq (wrong, 0);
}
GST_END_TEST

/* Background, shadow and foreground at random. */
static TestPicture *
new_mask (CuvBackend *backend, gint width, gint height, CuvMask *mask)
{
  static const guint8 values[] = { 0, 127, 255 };
  TestPicture *picture =
      test_picture_new (backend, GST_VIDEO_FORMAT_GRAY8, width, height, 3);
  const CuvComponent *plane = &picture->frame.component[0];

  test_picture_fill_noise (picture, 2);
  for (gsize i = 0; i < picture->info.size; i++)
    picture->bytes[i] = values[picture->bytes[i] % 3];
  test_picture_upload (picture);
  *mask = (CuvMask){ plane->data, width, height, plane->stride };
  return picture;
}

GST_START_TEST (the_foreground_of_a_mask_of_any_size_is_tinted)
{
  const gint sizes[][2] = { { 96, 40 }, { 24, 10 }, { 12, 40 }, { 288, 120 } };

  for (guint s = 0; s < G_N_ELEMENTS (sizes); s++) {
    g_auto (Canvas) canvas = canvas_new (__i__, GST_VIDEO_FORMAT_BGRA, 96, 40);
    CuvMask mask;
    g_autoptr (TestPicture) bytes =
        new_mask (canvas.backend, sizes[s][0], sizes[s][1], &mask);
    guint wrong = 0;

    canvas_paint (&canvas, &(CuvPainting){ .mask = &mask });
    for (gint y = 0; y < 40; y++) {
      for (gint x = 0; x < 96; x++) {
        guint value = cuv_frame_read_luma (&bytes->host,
            (2 * x + 1) * mask.width / 192, (2 * y + 1) * mask.height / 80);

        wrong += canvas_changed (&canvas, x, y) != (value == 255);
      }
    }
    ck_assert_uint_eq (wrong, 0);
    assert_untouched_outside (&canvas, (CuvRect){ 0, 0, 96, 40 });
  }
}
GST_END_TEST

GST_START_TEST (zones_are_closed_lines)
{
  g_auto (Canvas) canvas = canvas_new (__i__, GST_VIDEO_FORMAT_RGB, 200, 100);
  g_autoptr (CuvZones) zones =
      cuv_zones_parse ("0.1,0.1 0.9,0.1 0.1,0.9", NULL);
  const CuvFrame *frame = &canvas.picture->host;

  canvas_paint (&canvas,
      &(CuvPainting){
          .figures = &(CuvFigure){ zones, WHITE, FALSE }, .n_figures = 1 });
  for (gint t = 0; t <= 80; t++) {
    ck_assert_uint_eq (cuv_frame_read_pixel (frame, 20 + 2 * t, 10), WHITE);
    ck_assert_uint_eq (cuv_frame_read_pixel (frame, 20, 10 + t), WHITE);
    ck_assert_uint_eq (cuv_frame_read_pixel (frame, 20 + 2 * t, 90 - t), WHITE);
    ck_assert_uint_eq (cuv_frame_read_pixel (frame, 18, 10 + t), 0);
    fail_if (canvas_changed (&canvas, 20 + 2 * t, 94 - t));
  }
  fail_if (canvas_changed (&canvas, 60, 30));
  assert_untouched_outside (&canvas, (CuvRect){ 17, 7, 167, 87 });
}
GST_END_TEST

#define N_CORNERS 150

/* A polygon that crosses itself, and its sides in a frame of 256 by 128. */
static CuvZones *
new_tangle (guint32 seed, CuvStroke sides[N_CORNERS])
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < N_CORNERS; i++) {
    CuvStroke *before = &sides[(i + N_CORNERS - 1) % N_CORNERS];

    sides[i].color = GREEN;
    sides[i].x0 = before->x1 =
        (gint) i * 255 / N_CORNERS / 16 * 16 + g_rand_int_range (rand, 0, 16);
    sides[i].y0 = before->y1 = g_rand_int_range (rand, 0, i % 16 ? 16 : 128);
    g_string_append_printf (
        text, "%.8f,%.8f ", sides[i].x0 / 256.0, sides[i].y0 / 128.0);
  }
  return cuv_zones_parse (text->str, NULL);
}

/* Strokes are never kept, so they show what the sides should look like. Only
 * the dark edges may differ, where batches of strokes meet. */
GST_START_TEST (figures_of_many_sides_are_kept_until_they_change)
{
  g_auto (Canvas) kept = canvas_new (__i__, GST_VIDEO_FORMAT_RGB, 256, 128);
  g_autoptr (CuvPainter) painter = cuv_painter_new (kept.backend, NULL);

  for (guint32 seed = 1; seed <= 2; seed++) {
    g_auto (Canvas) drawn =
        canvas_new (TEST_CPU, GST_VIDEO_FORMAT_RGB, 256, 128);
    CuvStroke sides[N_CORNERS];
    g_autoptr (CuvZones) tangle = new_tangle (seed, sides);
    CuvPainting painting = { .figures = &(CuvFigure){ tangle, GREEN, FALSE },
      .n_figures = 1 };
    guint wrong = 0;

    canvas_paint (
        &drawn, &(CuvPainting){ .strokes = sides, .n_strokes = N_CORNERS });
    for (gint frame = 0; frame < 2; frame++) {
      test_picture_fill_noise (kept.picture, 1);
      fail_unless (
          cuv_painter_paint (painter, &kept.picture->frame, &painting, NULL));
    }
    test_picture_download (kept.picture);
    for (gint i = 0; i < 256 * 128; i++) {
      guint32 got =
          cuv_frame_read_pixel (&kept.picture->host, i % 256, i / 256);
      guint32 wanted =
          cuv_frame_read_pixel (&drawn.picture->host, i % 256, i / 256);

      wrong += got != wanted && (got != GREEN || wanted != 0);
    }
    ck_assert_uint_eq (wrong, 0);
    ck_assert_uint_eq (
        cuv_frame_read_pixel (&kept.picture->host, sides[16].x0, sides[16].y0),
        GREEN);
  }
}
GST_END_TEST

GST_START_TEST (later_captions_cover_earlier_ones)
{
  const guint8 coverage[] = { 0, 255, 0, 0, 0, 0 };
  g_auto (Canvas) canvas = canvas_new (__i__, GST_VIDEO_FORMAT_RGB, 140, 3);
  CuvCaption captions[70];

  for (gint i = 0; i < 70; i++)
    captions[i] = (CuvCaption){ { 2 * i, 1, 3, 2 }, coverage, 1 + i };
  canvas_paint (
      &canvas, &(CuvPainting){ .captions = captions, .n_captions = 70 });
  for (gint x = 0; x < 140; x++) {
    ck_assert_uint_eq (cuv_frame_read_pixel (&canvas.picture->host, x, 1),
        x % 2 ? 0 : 1 + x / 2);
    ck_assert_uint_eq (
        cuv_frame_read_pixel (&canvas.picture->host, x, 2), 1 + x / 2);
  }
  assert_untouched_outside (&canvas, (CuvRect){ 0, 1, 140, 2 });
}
GST_END_TEST

GST_START_TEST (labels_have_distinct_light_colours)
{
  const gchar *labels[] = { "face", "motion", "eye", "smile", "", "größe" };

  for (guint i = 0; i < G_N_ELEMENTS (labels); i++) {
    guint32 color = cuv_label_color (labels[i]);

    ck_assert_uint_ge (
        cuv_gray_from_rgb (color >> 16, color >> 8 & 255, color & 255), 80);
    for (guint j = 0; j < i; j++)
      ck_assert_uint_ne (color, cuv_label_color (labels[j]));
  }
}
GST_END_TEST

static void
paint_everything (Canvas *canvas, CuvRedaction redaction)
{
  gint width = canvas->picture->host.width;
  gint height = canvas->picture->host.height;
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);
  g_autoptr (CuvZones) zones = cuv_zones_parse ("0,0 1,0.3 0.4,1", NULL);
  g_autoptr (CuvZones) ignored = cuv_zones_parse ("1,1 0.5,0.1 0,0.7", NULL);
  CuvFigure figures[] = { { ignored, GREEN, TRUE }, { zones, WHITE, FALSE } };
  CuvStroke stroke = { -5, height, width / 2, 0, GREEN };
  CuvCaption caption = { { width - 1, height / 2, 3, 2 },
    (const guint8 *) "letter", GREEN };
  CuvPaintedBox boxes[140];
  CuvMask mask;
  g_autoptr (TestPicture) bytes =
      new_mask (canvas->backend, width / 2 + 1, height / 2 + 1, &mask);

  for (guint i = 0; i < G_N_ELEMENTS (boxes); i++) {
    boxes[i].box.x = g_rand_int_range (rand, -width / 8, width);
    boxes[i].box.y = g_rand_int_range (rand, -height / 8, height);
    boxes[i].box.width = g_rand_int_range (rand, 1, width / 6 + 2);
    boxes[i].box.height = g_rand_int_range (rand, 1, height / 6 + 2);
    boxes[i].color = g_rand_int (rand) & WHITE;
  }
  canvas_paint (canvas,
      &(CuvPainting){ &mask, figures, G_N_ELEMENTS (figures), &stroke, 1, boxes,
          G_N_ELEMENTS (boxes), redaction, &caption, 1 });
}

GST_START_TEST (the_smallest_frames_keep_their_padding)
{
  for (guint f = 0; f < test_n_formats; f++) {
    for (gint i = 0; i < 12; i++) {
      gint side = 1 + i / 4;
      g_auto (Canvas) canvas = canvas_new (__i__, test_formats[f], side, side);

      paint_everything (&canvas, i % 4);
      /* Blur and mosaic may leave these boxes of one pixel as they are. */
      if (i % 4 == CUV_REDACT_NONE || i % 4 == CUV_REDACT_FILL)
        fail_unless (canvas_changed (&canvas, 0, 0));
      assert_untouched_outside (&canvas, (CuvRect){ 0, 0, side, side });
    }
  }
}
GST_END_TEST

static void
compare_backends (GstVideoFormat format, gint width, gint height)
{
  for (CuvRedaction r = CUV_REDACT_NONE; r <= CUV_REDACT_FILL; r++) {
    g_auto (Canvas) cpu = canvas_new (TEST_CPU, format, width, height);
    g_auto (Canvas) cuda = canvas_new (TEST_CUDA, format, width, height);

    paint_everything (&cpu, r);
    paint_everything (&cuda, r);
    fail_if (memcmp (cpu.picture->bytes, cuda.picture->bytes,
                 cpu.picture->info.size),
        "%s %dx%d, redaction %d", gst_video_format_to_string (format), width,
        height, r);
  }
}

GST_START_TEST (cuda_equals_cpu)
{
  for (guint f = 0; f < test_n_formats; f++)
    compare_backends (test_formats[f], 33, 17);
  compare_backends (GST_VIDEO_FORMAT_NV12, 766, 570);
  compare_backends (GST_VIDEO_FORMAT_BGRx, 766, 570);
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, outlines_are_light_with_a_dark_edge);
  test_add_on_each_backend (tcase, redaction_leaves_no_detail_in_any_component);
  test_add_on_each_backend (tcase, mosaic_cells_are_means_and_follow_the_size);
  test_add_on_each_backend (tcase, no_box_makes_a_coarser_one_finer);
  test_add_on_each_backend (tcase, boxes_are_cut_at_the_frame);
  test_add_on_each_backend (tcase, each_of_thousands_of_boxes_is_painted);
  test_add_on_each_backend (
      tcase, the_foreground_of_a_mask_of_any_size_is_tinted);
  test_add_on_each_backend (tcase, zones_are_closed_lines);
  test_add_on_each_backend (
      tcase, figures_of_many_sides_are_kept_until_they_change);
  test_add_on_each_backend (tcase, later_captions_cover_earlier_ones);
  test_add_on_each_backend (tcase, the_smallest_frames_keep_their_padding);
  tcase_add_test (tcase, labels_have_distinct_light_colours);
  test_add_on_gpu (tcase, cuda_equals_cpu);
}

TEST_MAIN ("paint", add_tests)
