/* Reads how much of the machine the process uses. */
#include "usage.h"

#include <time.h>
#include <unistd.h>

#include "config.h"

#ifdef HAVE_CUDA
#include <gst/cuda/gstcudacontext.h>

#include "device/driver.h"
#endif

#define MIB (1024.0 * 1024.0)

gdouble
bench_cpu_seconds (void)
{
  return (gdouble) clock () / CLOCKS_PER_SEC;
}

gdouble
bench_host_mib (void)
{
  g_autofree gchar *text = NULL;
  g_auto (GStrv) pages = NULL;

  if (!g_file_get_contents ("/proc/self/statm", &text, NULL, NULL))
    g_error ("Cannot read /proc/self/statm");
  pages = g_strsplit (text, " ", 3);
  return g_ascii_strtod (pages[1], NULL) * sysconf (_SC_PAGESIZE) / MIB;
}

gdouble
bench_device_mib (GstElement *pipeline)
{
  size_t unused = 0, total = 0;
#ifdef HAVE_CUDA
  g_autoptr (GstContext) shared =
      gst_element_get_context (pipeline, GST_CUDA_CONTEXT_TYPE);
  GstCudaContext *context = NULL;

  if (!shared)
    return 0;
  gst_structure_get (gst_context_get_structure (shared), GST_CUDA_CONTEXT_TYPE,
      GST_TYPE_CUDA_CONTEXT, &context, NULL);
  gst_cuda_context_push (context);
  if (cuv_driver_get (NULL)->cuMemGetInfo (&unused, &total) != CUDA_SUCCESS)
    g_error ("Cannot ask the GPU for its free memory");
  gst_cuda_context_pop (NULL);
  gst_object_unref (context);
#endif
  return (total - unused) / MIB;
}
