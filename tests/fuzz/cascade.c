/* A libFuzzer target for the cascade readers and the .nvbin writer. */
#include "cascade/model/cascade.h"

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static void
check_round_trip (GBytes *written)
{
  g_autoptr (CuvCascade) cascade = cuv_cascade_parse (
      g_bytes_get_data (written, NULL), g_bytes_get_size (written), NULL);
  g_autoptr (GBytes) again = NULL;

  g_assert_nonnull (cascade);
  again = cuv_cascade_to_nvbin (cascade, NULL);
  g_assert_true (g_bytes_equal (written, again));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (CuvCascade) cascade = cuv_cascade_parse (data, size, &error);
  g_autoptr (GBytes) written = NULL;

  if (!cascade) {
    g_assert_true (error && g_utf8_validate (error->message, -1, NULL));
    return 0;
  }
  g_assert_no_error (error);
  written = cuv_cascade_to_nvbin (cascade, NULL);
  if (written)
    check_round_trip (written);
  return 0;
}
