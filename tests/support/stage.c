/* A made-up scene for background methods. */
#include "support/stage.h"

#include "frame/pixel.h"

/* Keeps the wall's coordinates positive wherever the camera looks. */
#define ORIGIN 1024

static gint
random_byte (guint x, guint y, guint layer)
{
  guint32 value = x * 73856093U ^ y * 19349663U ^ layer * 83492791U;

  for (gint round = 0; round < 2; round++)
    value = (value ^ value >> 15) * 2654435761U;
  return (gint) (value >> 24);
}

/* Random levels from 0 to 255, blended over cells of @size pixels. */
static gint
blotches (gint x, gint y, gint size, guint layer)
{
  gint sum = 0;

  x += ORIGIN;
  y += ORIGIN;
  for (gint down = 0; down < 2; down++)
    for (gint right = 0; right < 2; right++)
      sum += random_byte (x / size + right, y / size + down, layer) *
          (right ? x % size : size - x % size) *
          (down ? y % size : size - y % size);
  return sum / (size * size);
}

static gboolean
contains (CuvRect rect, gint x, gint y)
{
  return x >= rect.x && x < rect.x + rect.width && y >= rect.y &&
      y < rect.y + rect.height;
}

static gint
to_wall (const TestStage *stage, gint position, gint camera)
{
  return (position * 1000 + 500) / (1000 + stage->zoom) + camera;
}

gboolean
test_stage_is_object (const TestStage *stage, gint x, gint y)
{
  x = to_wall (stage, x, stage->camera_x);
  y = to_wall (stage, y, stage->camera_y);
  return contains (stage->object, x, y) || contains (stage->coat, x, y);
}

static guint32
shoot_pixel (const TestStage *stage, guint index, gint x, gint y)
{
  static const gint wall_tint[] = { 0, 6, -8 },
                    object_tint[] = { 50, -40, -30 };
  const gint *tint = wall_tint;
  gint light = 100 + stage->extra_light, level = 120, rgb[3];
  gint swing = 3 + stage->extra_noise;
  gint noise = random_byte (x, y, 100 + index) % (2 * swing + 1) - swing;

  x = to_wall (stage, x, stage->camera_x);
  y = to_wall (stage, y, stage->camera_y);
  if (contains (stage->object, x, y)) {
    tint = object_tint;
    level = 60 + blotches (x - stage->object.x, y - stage->object.y, 5, 1) / 4;
  } else if (contains (stage->coat, x, y)) {
    level = 46;
  } else if (contains (stage->tree, x, y)) {
    level = blotches (x - stage->sway, y, 4, 4) > 140 ? 40 : 220;
  } else if (contains (stage->water, x, y)) {
    level = 40 + blotches (x, y, 3, 1000 + index) * 2 / 3;
  } else if (!stage->plain_wall) {
    level = 50 + blotches (x, y, 16, 2) / 3 + blotches (x, y, 4, 3) / 4;
  }
  if (tint == wall_tint && contains (stage->shadow, x, y))
    light = light * 7 / 10;
  if (tint == wall_tint && contains (stage->hard_shadow, x, y))
    light = light * 38 / 100;

  for (gint c = 0; c < 3; c++)
    rgb[c] = cuv_clamp ((level + tint[c]) * light / 100 + noise, 0, 255);
  return cuv_pixel_pack (rgb[0], rgb[1], rgb[2]);
}

void
test_stage_draw (const TestStage *stage, guint index, TestPicture *picture)
{
  for (gint y = 0; y < picture->host.height; y++)
    for (gint x = 0; x < picture->host.width; x++)
      cuv_frame_write_pixel (
          &picture->host, x, y, shoot_pixel (stage, index, x, y));
  test_picture_upload (picture);
}
