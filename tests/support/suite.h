/* Registering gst-check tests that need a GPU or files from outside. */
#pragma once

#include <gst/check/gstcheck.h>

#include "device/backend.h"

typedef enum
{
  TEST_CPU,
  TEST_CUDA,
} TestBackend;

/* In both, the test gets its TestBackend as __i__. Without a GPU the CUDA run
 * is reported as skipped, or fails if CUDAVISION_REQUIRE_GPU=1. */
#define test_add_on_each_backend(tcase, test) \
  test_add_on_backends (tcase, test, #test, TEST_CPU)
#define test_add_on_gpu(tcase, test) \
  test_add_on_backends (tcase, test, #test, TEST_CUDA)
void test_add_on_backends (
    TCase *tcase, TFun test, const gchar *name, TestBackend first);

/* The emulated GPU is slower than the CPU back end. With it, those two leave
 * the CPU run out, and a long test takes fewer or smaller frames. */
gboolean test_gpu_is_emulated (void);
#define TEST_AMOUNT(usual, emulated) \
  (test_gpu_is_emulated () ? (emulated) : (usual))

/* Adds @test if the file or folder @path exists, and else reports a skip. */
#define test_add_if_exists(tcase, test, path) \
  G_STMT_START \
  { \
    if (test_require_path (#test, path)) \
      tcase_add_test (tcase, test); \
  } \
  G_STMT_END
gboolean test_require_path (const gchar *name, const gchar *path);

/* Prints "SKIP: name: reason", which tests/run.sh counts. */
void test_report_skip (const gchar *name, const gchar *reason);

/* Folders, and the variables that move them. The paths are never freed. */
const gchar *test_shared_path (const gchar *name); /* CUDAVISION_SHARED */
const gchar *test_opencv_path (const gchar *name); /* CUDAVISION_OPENCV_DATA */
const gchar *test_clip_path (const gchar *name); /* CUDAVISION_CLIPS */

/* The value of the `backend` property. */
const gchar *test_backend_name (TestBackend backend);
CuvBackend *test_backend_new (TestBackend backend);
/* Gives @element the CUDA context that those back ends use. Needs a GPU. */
void test_share_cuda_context (GstElement *element);

/* Defines main() for a suite of one case, which @add_tests (TCase *) fills. */
#define TEST_MAIN(name, add_tests) \
  int main (int argc, char **argv) \
  { \
    return test_main (argc, argv, name, add_tests); \
  }
int test_main (
    int argc, char **argv, const gchar *name, void (*add_tests) (TCase *));
