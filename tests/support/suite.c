/* Registers tests, reports skips, and finds outside files. */
#include "config.h"

#include "support/suite.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* GLib abandons the quark table that it makes while the loader starts it, which
 * is after the first of these and before the second. */
static void (*const before_libraries) (void)
    __attribute__ ((used, section (".preinit_array"))) = __lsan_disable;

__attribute__ ((constructor)) static void
after_libraries (void)
{
  __lsan_enable ();
}
#endif

#ifdef HAVE_CUDA
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudamemory.h>
#include <gst/cuda/gstcudautils.h>

#include "device/driver.h"

/* One for the whole program, as making a context is slow. */
static GstCudaContext *
get_cuda_context (void)
{
  static GstCudaContext *context;

  if (!context) {
    fail_unless (gst_cuda_load_library ());
    gst_cuda_memory_init_once ();
    context = gst_cuda_context_new (0);
    fail_unless (context != NULL);
    GST_OBJECT_FLAG_SET (context, GST_OBJECT_FLAG_MAY_BE_LEAKED);
  }
  return context;
}
#endif

void
test_share_cuda_context (GstElement *element)
{
#ifdef HAVE_CUDA
  g_autoptr (GstContext) context =
      gst_context_new_cuda_context (get_cuda_context ());

  gst_element_set_context (element, context);
#endif
}

static gboolean
have_gpu (GError **error)
{
#ifdef HAVE_CUDA
  return cuv_driver_get (error) != NULL;
#else
  g_set_error (error, CUV_ERROR, CUV_ERROR_NO_DEVICE, "Built without CUDA");
  return FALSE;
#endif
}

void
test_report_skip (const gchar *name, const gchar *reason)
{
  g_print ("SKIP: %s: %s\n", name, reason);
}

gboolean
test_gpu_is_emulated (void)
{
  return g_getenv ("CUDAVISION_EMULATED") != NULL;
}

static void
fail_without_gpu (int index)
{
  fail ("CUDAVISION_REQUIRE_GPU=1, but there is no usable GPU");
}

void
test_add_on_backends (
    TCase *tcase, TFun test, const gchar *name, TestBackend first)
{
  g_autoptr (GError) error = NULL;

  if (!_gst_check_run_test_func (name))
    return;
  if (first == TEST_CPU && !test_gpu_is_emulated ())
    _tcase_add_test (tcase, test, name, 0, 0, TEST_CPU, TEST_CPU + 1);
  if (have_gpu (&error))
    _tcase_add_test (tcase, test, name, 0, 0, TEST_CUDA, TEST_CUDA + 1);
  else if (g_strcmp0 (g_getenv ("CUDAVISION_REQUIRE_GPU"), "1") == 0)
    _tcase_add_test (tcase, fail_without_gpu, name, 0, 0, 0, 1);
  else
    test_report_skip (name, error->message);
}

gboolean
test_require_path (const gchar *name, const gchar *path)
{
  g_autofree gchar *reason = g_strdup_printf ("%s is missing", path);

  if (g_file_test (path, G_FILE_TEST_EXISTS))
    return TRUE;
  test_report_skip (name, reason);
  return FALSE;
}

static const gchar *
find_path (const gchar *variable, const gchar *usual, const gchar *name)
{
  const gchar *folder = g_getenv (variable);
  g_autofree gchar *path =
      g_build_filename (folder ? folder : usual, name, NULL);

  return g_intern_string (path);
}

const gchar *
test_shared_path (const gchar *name)
{
  return find_path ("CUDAVISION_SHARED", TEST_SOURCE_ROOT "/../shared", name);
}

const gchar *
test_opencv_path (const gchar *name)
{
  return find_path ("CUDAVISION_OPENCV_DATA", "/usr/share/opencv4", name);
}

const gchar *
test_clip_path (const gchar *name)
{
  return find_path (
      "CUDAVISION_CLIPS", "/usr/share/doc/opencv-doc/examples/data", name);
}

const gchar *
test_backend_name (TestBackend backend)
{
  return backend == TEST_CUDA ? "cuda" : "cpu";
}

static CuvBackend *
new_cuda_backend (GError **error)
{
#ifdef HAVE_CUDA
  return cuv_backend_new_cuda (
      gst_cuda_context_get_handle (get_cuda_context ()), error);
#else
  have_gpu (error);
  return NULL;
#endif
}

CuvBackend *
test_backend_new (TestBackend backend)
{
  g_autoptr (GError) error = NULL;
  CuvBackend *result =
      backend == TEST_CPU ? cuv_backend_new_cpu (2) : new_cuda_backend (&error);

  fail_unless (result != NULL, "%s", error ? error->message : "");
  return result;
}

int
test_main (
    int argc, char **argv, const gchar *name, void (*add_tests) (TCase *))
{
  Suite *suite;
  TCase *tcase;

  /* CUDA does not survive a fork, and starting it for each test is slow. */
  g_setenv ("CK_FORK", "no", TRUE);
  gst_check_init (&argc, &argv);
  suite = suite_create (name);
  tcase = tcase_create ("general");
  suite_add_tcase (suite, tcase);
  add_tests (tcase);
  return gst_check_run_suite (suite, name, name);
}
