/* Measures pipelines, and prints a line of JSON for each. run.py drives it. */
#include <locale.h>
#include <stdlib.h>

#include "bench.h"

#define SUMMARY \
  "Times the last element of each gst-launch description, for example:\n" \
  "  measure --frames vtest-1920x1080.nv12 --skip 200 cudabgfg"

typedef struct
{
  gchar *path, *memory, *label;
  gint n_frames, n_skipped, n_streams, n_objects;
  gboolean soak;
  GStrv descriptions;
} Options;

static gboolean
parse_options (Options *options, int argc, char **argv, GError **error)
{
  const GOptionEntry entries[] = {
    { "frames", 'f', 0, G_OPTION_ARG_FILENAME, &options->path,
        "Raw frames, named like vtest-1920x1080.nv12", "FILE" },
    { "count", 'n', 0, G_OPTION_ARG_INT, &options->n_frames,
        "Frames to push (all in the file)", "N" },
    { "skip", 's', 0, G_OPTION_ARG_INT, &options->n_skipped,
        "Leading frames that are not timed (0)", "N" },
    { "memory", 'm', 0, G_OPTION_ARG_STRING, &options->memory,
        "Where the frames are (cuda)", "cuda|pool|pageable" },
    { "crowd", 0, 0, G_OPTION_ARG_INT, &options->n_objects,
        "Give the last element N objects that walk (0)", "N" },
    { "label", 0, 0, G_OPTION_ARG_STRING, &options->label,
        "Of those objects (person)", "LABEL" },
    { "streams", 0, 0, G_OPTION_ARG_INT, &options->n_streams,
        "Run N copies of a pipeline that has its own source", "N" },
    { "soak", 0, 0, G_OPTION_ARG_NONE, &options->soak,
        "Watch the memory in use instead of the time", NULL },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY,
        &options->descriptions, NULL, "DESCRIPTION..." },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  g_option_context_set_summary (context, SUMMARY);
  g_option_context_add_main_entries (context, entries, NULL);
  g_option_context_add_group (context, gst_init_get_option_group ());
  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;
  if (options->descriptions && (options->path || options->n_streams > 0))
    return TRUE;
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
      "Give --frames or --streams, and a description; see --help");
  return FALSE;
}

static gboolean
parse_memory (const gchar *name, BenchMemory *memory, GError **error)
{
  static const gchar *const names[] = {
    [BENCH_MEMORY_CUDA] = "cuda",
    [BENCH_MEMORY_POOL] = "pool",
    [BENCH_MEMORY_PAGEABLE] = "pageable",
  };

  for (*memory = 0; *memory < G_N_ELEMENTS (names); (*memory)++) {
    if (g_str_equal (name, names[*memory]))
      return TRUE;
  }
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
      "--memory is cuda, pool or pageable, not %s", name);
  return FALSE;
}

static gboolean
parse_file_name (const gchar *path, GstVideoInfo *info, GError **error)
{
  g_autofree gchar *name = g_ascii_strup (path, -1);
  g_auto (GStrv) parts =
      g_regex_split_simple ("-(\\d{1,4})X(\\d{1,4})\\.(\\w+)$", name, 0, 0);
  GstVideoFormat format = g_strv_length (parts) > 3
      ? gst_video_format_from_string (parts[3])
      : GST_VIDEO_FORMAT_UNKNOWN;

  if (format == GST_VIDEO_FORMAT_UNKNOWN) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
        "%s is not named NAME-WIDTHxHEIGHT.FORMAT", path);
    return FALSE;
  }
  gst_video_info_set_format (
      info, format, strtoul (parts[1], NULL, 10), strtoul (parts[2], NULL, 10));
  if (GST_VIDEO_INFO_IS_YUV (info))
    gst_video_colorimetry_from_string (&info->colorimetry, "bt601");
  info->fps_n = 30;
  return TRUE;
}

static gboolean
open_frames (const Options *options, BenchFrames *frames, GError **error)
{
  gsize length, size;

  if (!parse_file_name (options->path, &frames->info, error) ||
      (options->memory &&
          !parse_memory (options->memory, &frames->memory, error)))
    return FALSE;
  frames->file = g_mapped_file_new (options->path, FALSE, error);
  if (!frames->file)
    return FALSE;

  length = g_mapped_file_get_length (frames->file);
  size = frames->info.size;
  if (length == 0 || size == 0 || length % size != 0) {
    g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
        "%s does not hold whole frames of %zu bytes", options->path, size);
    return FALSE;
  }
  frames->n_objects = options->n_objects;
  frames->label = options->label ? options->label : "person";
  frames->n_frames =
      options->n_frames > 0 ? options->n_frames : (gint) (length / size);
  return TRUE;
}

static gboolean
measure (const Options *options, const BenchFrames *frames,
    const gchar *description, JsonObject *result, GError **error)
{
  if (options->n_streams > 0)
    return bench_streams (description, options->n_streams, result, error);
  if (options->soak)
    return bench_soak (description, frames, result, error);
  return bench_element (description, frames, options->n_skipped, result, error);
}

static gboolean
measure_and_print (
    const Options *options, const BenchFrames *frames, const gchar *description)
{
  g_autoptr (JsonObject) result = json_object_new ();
  g_autoptr (JsonNode) root =
      json_node_init_object (json_node_alloc (), result);
  g_autoptr (GError) error = NULL;
  g_autofree gchar *line = NULL;

  json_object_set_string_member (result, "pipeline", description);
  if (!measure (options, frames, description, result, &error))
    json_object_set_string_member (result, "error", error->message);
  line = json_to_string (root, FALSE);
  g_print ("%s\n", line);
  return error == NULL;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  Options options = { 0 };
  BenchFrames frames = { 0 };
  gboolean ok = TRUE;

  setlocale (LC_ALL, "");
  if (!parse_options (&options, argc, argv, &error) ||
      (options.path && !open_frames (&options, &frames, &error))) {
    g_printerr ("%s\n", error->message);
    ok = FALSE;
  }
  for (guint i = 0; !error && options.descriptions[i]; i++)
    ok &= measure_and_print (&options, &frames, options.descriptions[i]);

  g_clear_pointer (&frames.file, g_mapped_file_unref);
  g_strfreev (options.descriptions);
  g_free (options.label);
  g_free (options.memory);
  g_free (options.path);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
