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
  CUresult result;

  if (!library)
    return g_strdup ("the NVIDIA driver (" DRIVER_LIBRARY ") is not installed");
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
