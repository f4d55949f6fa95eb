/* A libFuzzer target for the ONNX reader. What it accepts must also run. */
#include <math.h>

#include "network/face-finder.h"

#define SIDE 8

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static void
check_run (const CuvNetwork *network)
{
  static uint32_t pixels[SIDE * SIDE] = { 0xffffff, 0x123456 };
  const CuvFrame frame = cuv_frame_wrap_pixels (pixels, SIDE, SIDE, SIDE);
  g_autoptr (CuvBackend) backend = cuv_backend_new_cpu (1);
  g_autoptr (CuvFaceFinder) finder =
      cuv_face_finder_new (backend, network, NULL);
  const CuvFaces *faces = cuv_face_finder_run (
      finder, &(CuvFaceSettings){ 0, 0.3F, TRUE }, &frame, NULL);

  for (guint i = 0; i < faces->n_items; i++) {
    const CuvFace *face = &faces->items[i];

    g_assert_true (isfinite (face->x + face->y + face->width + face->height));
    g_assert_true (face->confidence >= 0 && face->confidence <= 1);
  }
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (CuvNetwork) network = cuv_network_parse (data, size, &error);

  if (!network) {
    g_assert_true (error && g_utf8_validate (error->message, -1, NULL));
    return 0;
  }
  g_assert_no_error (error);
  check_run (network);
  return 0;
}
