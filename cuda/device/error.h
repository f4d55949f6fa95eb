/* The error domain of the algorithms. Messages are written for users. */
#pragma once

#include <glib.h>

#define CUV_ERROR (g_quark_from_static_string ("cudavision-error"))

typedef enum
{
  CUV_ERROR_NO_DEVICE,
  CUV_ERROR_DEVICE,
  CUV_ERROR_NO_MEMORY,
  CUV_ERROR_SETTINGS,
  CUV_ERROR_NOT_FOUND,
  CUV_ERROR_BAD_FILE,
  CUV_ERROR_BAD_INPUT,
} CuvError;
