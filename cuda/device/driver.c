/* Opens the CUDA driver, and says why if it is of no use. */
#include "device/driver.h"

#include <gmodule.h>

#define DRIVER_LIBRARY "libcuda.so.1"
#define SYMBOL(name) { G_STRINGIFY (name), offsetof (CuvDriver, name) },

const gchar *
cuv_driver_explain (const CuvDriver *driver, CUresult result)
{
  const gchar *text = NULL;

  driver->cuGetErrorString (result, &text);
  return text ? text : "unknown error";
}

/* Any driver for the toolkit's major version runs its kernels. */
static gchar *
check_version (GModule *library)
{
  static const gint first_driver[] = { [11] = 450, [12] = 525, [13] = 580 };
  const gint major = CUDA_VERSION / 1000;
  __typeof__ (cuDriverGetVersion) *get_version;
  g_autofree gchar *needed = NULL;
  int version;

  if (!g_module_symbol (
          library, "cuDriverGetVersion", (gpointer *) &get_version) ||
      get_version (&version) != CUDA_SUCCESS || version / 1000 >= major)
    return NULL;
  needed = major < (gint) G_N_ELEMENTS (first_driver)
      ? g_strdup_printf ("driver %d or later", first_driver[major])
      : g_strdup ("a later driver");
  return g_strdup_printf (
      "the NVIDIA driver is too old: it supports CUDA %d.%d, and this plugin "
      "was built with CUDA %d.%d. Install %s, or build with an older toolkit",
      version / 1000, version % 1000 / 10, major, CUDA_VERSION % 1000 / 10,
      needed);
}

/* Returns why there is no usable GPU, or NULL. */
static gpointer
load (gpointer data)
{
  static const struct
  {
    const gchar *name;
    gsize offset;
  } symbols[] = { CUV_DRIVER_FUNCTIONS (SYMBOL) };
  CuvDriver *driver = data;
  GModule *library = g_module_open (DRIVER_LIBRARY, G_MODULE_BIND_LOCAL);
  gchar *problem;
  CUresult result;

  if (!library)
    return g_strdup ("the NVIDIA driver (" DRIVER_LIBRARY ") is not installed");
  problem = check_version (library);
  if (problem)
    return problem;
  for (gsize i = 0; i < G_N_ELEMENTS (symbols); i++) {
    if (!g_module_symbol (library, symbols[i].name,
            G_STRUCT_MEMBER_P (driver, symbols[i].offset)))
      return g_strdup_printf (
          "the NVIDIA driver is too old: it lacks %s", symbols[i].name);
  }

  result = driver->cuInit (0);
  if (result == CUDA_SUCCESS)
    result = driver->cuDeviceGetCount (&driver->n_devices);
  if (result != CUDA_SUCCESS)
    return g_strdup_printf ("the NVIDIA driver did not start: %s",
        cuv_driver_explain (driver, result));
  if (driver->n_devices == 0)
    return g_strdup ("the NVIDIA driver finds no GPU");
  return NULL;
}

const CuvDriver *
cuv_driver_get (GError **error)
{
  static GOnce once = G_ONCE_INIT;
  static CuvDriver driver;
  const gchar *problem = g_once (&once, load, &driver);

  if (!problem)
    return &driver;
  g_set_error (
      error, CUV_ERROR, CUV_ERROR_NO_DEVICE, "No usable CUDA GPU: %s", problem);
  return NULL;
}
