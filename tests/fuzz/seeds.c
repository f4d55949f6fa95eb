/* Writes the sample cascades into the current folder. */
#include "support/cascade-samples.h"

int
main (void)
{
  for (guint i = 0; i < TEST_N_SAMPLES; i++) {
    g_autoptr (GBytes) sample = test_cascade_sample (i);
    g_autofree gchar *name = g_strdup_printf ("sample-%u", i);

    if (!g_file_set_contents (name, g_bytes_get_data (sample, NULL),
            (gssize) g_bytes_get_size (sample), NULL))
      return 1;
  }
  return 0;
}
