/* Describes and converts cascade files. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "cascade/model/cascade.h"

#define EXIT_USAGE 2

static const gchar commands[] =
    "Commands:\n"
    "  info FILE             Print the format, window, stages, nodes and "
    "features\n"
    "  convert IN OUT.nvbin  Write a Haar cascade in NVIDIA's format\n"
    "\n"
    "FILE and IN are OpenCV's new or old XML, or .nvbin. A short name such as\n"
    "frontalface_default is looked up in OpenCV's data folders.";

static gboolean
print_info (const gchar *profile, GError **error)
{
  static const gchar *const formats[] = { [CUV_CASCADE_NEW_XML] = "new XML",
    [CUV_CASCADE_OLD_XML] = "old XML",
    [CUV_CASCADE_NVBIN] = "nvbin" };
  g_autoptr (CuvCascade) cascade = cuv_cascade_load (profile, error);

  if (!cascade)
    return FALSE;
  g_print ("format: %s\n", formats[cascade->format]);
  g_print ("type: %s, %s%s\n",
      cascade->kind == CUV_CASCADE_LBP ? "LBP" : "Haar",
      cascade->stumps_only ? "stumps" : "trees",
      cascade->has_tilted ? ", tilted" : "");
  g_print ("window: %dx%d\n", cascade->width, cascade->height);
  g_print ("stages: %u\n", cascade->n_stages);
  g_print ("trees: %u\n", cascade->n_trees);
  g_print ("nodes: %u\n", cascade->n_nodes);
  g_print ("features: %u\n", cascade->n_features);
  return TRUE;
}

/* The ending keeps a slip of the arguments from replacing an XML file. */
static gboolean
check_output (const gchar *path, GError **error)
{
  g_autofree gchar *lower = g_ascii_strdown (path, -1);

  if (g_str_has_suffix (lower, ".nvbin"))
    return TRUE;
  g_set_error (
      error, CUV_ERROR, CUV_ERROR_SETTINGS, "its name must end in .nvbin");
  return FALSE;
}

/* The output is replaced in one step, once all of it is on the disk. */
static gboolean
convert (const gchar *profile, const gchar *path, GError **error)
{
  g_autoptr (CuvCascade) cascade = cuv_cascade_load (profile, error);
  g_autoptr (GBytes) bytes = NULL;

  if (!cascade)
    return FALSE;
  bytes = cuv_cascade_to_nvbin (cascade, error);
  if (!bytes) {
    g_prefix_error (error, "Cannot convert \"%s\": ", profile);
    return FALSE;
  }
  if (!check_output (path, error) ||
      !g_file_set_contents (path, g_bytes_get_data (bytes, NULL),
          (gssize) g_bytes_get_size (bytes), error)) {
    g_prefix_error (error, "Cannot write \"%s\": ", path);
    return FALSE;
  }
  return TRUE;
}

/* Not g_printerr(), which spoils file names in the C locale. */
static int
fail (const gchar *message, int status)
{
  (void) fprintf (stderr, "%s\n", message);
  return status;
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) options = g_option_context_new ("COMMAND");
  g_autoptr (GError) error = NULL;
  gboolean done;

  (void) setlocale (LC_ALL, "");
  g_option_context_set_summary (options, commands);
  if (!g_option_context_parse (options, &argc, &argv, &error))
    return fail (error->message, EXIT_USAGE);

  if (argc == 3 && g_str_equal (argv[1], "info")) {
    done = print_info (argv[2], &error);
  } else if (argc == 4 && g_str_equal (argv[1], "convert")) {
    done = convert (argv[2], argv[3], &error);
  } else {
    g_autofree gchar *help = g_option_context_get_help (options, TRUE, NULL);

    return fail (g_strchomp (help), EXIT_USAGE);
  }
  return done ? EXIT_SUCCESS : fail (error->message, EXIT_FAILURE);
}
