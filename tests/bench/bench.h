/* The measurements of the `measure` program. Each adds its figures to a JSON
 * object, and fails with the pipeline's error if there is one. */
#pragma once

#include <gst/video/video.h>
#include <json-glib/json-glib.h>

typedef enum
{
  BENCH_MEMORY_CUDA,
  BENCH_MEMORY_POOL, /* from the pool that the elements offer, if they do */
  BENCH_MEMORY_PAGEABLE,
} BenchMemory;

/* Raw frames, which repeat after the file's last. */
typedef struct
{
  GMappedFile *file;
  GstVideoInfo info;
  BenchMemory memory;
  gint n_frames;
  /* Made-up objects that the last element gets with each frame. */
  gint n_objects;
  const gchar *label;
} BenchFrames;

/* The time that each frame after the first @n_skipped spends in the last
 * element of @description. All frames are in place before the first flows. */
gboolean bench_element (const gchar *description, const BenchFrames *frames,
    gint n_skipped, JsonObject *result, GError **error);

/* Start-up time, frame rate, CPU load and memory of @n_streams copies of
 * @description, which starts with a source, in one pipeline. */
gboolean bench_streams (const gchar *description, gint n_streams,
    JsonObject *result, GError **error);

/* Host and device memory after each tenth of the frames. */
gboolean bench_soak (const gchar *description, const BenchFrames *frames,
    JsonObject *result, GError **error);
