/* Writes the sample cascades and networks into the folders of their fuzzers. */
#include "support/cascade-samples.h"
#include "support/network-samples.h"

#define N_RANDOM_NETWORKS 40

/* Frees @sample. */
static void
write_sample (const gchar *target, guint number, GBytes *sample)
{
  g_autofree gchar *name =
      g_strdup_printf ("%s-corpus/sample-%u", target, number);
  g_autoptr (GError) error = NULL;

  g_file_set_contents (name, g_bytes_get_data (sample, NULL),
      (gssize) g_bytes_get_size (sample), &error);
  g_assert_no_error (error);
  g_bytes_unref (sample);
}

int
main (void)
{
  for (guint i = 0; i < TEST_N_SAMPLES; i++)
    write_sample ("cascade", i, test_cascade_sample (i));
  for (guint i = 0; i < N_RANDOM_NETWORKS; i++) {
    g_autoptr (TestGraph) graph =
        i ? test_graph_new_random (i) : test_graph_new_spots (48);

    write_sample ("network", i, test_graph_pack (graph));
  }
  return 0;
}
