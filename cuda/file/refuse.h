/* The error for a file that cannot be used. */
#pragma once

#include "device/error.h"

/* Sets a CUV_ERROR_BAD_FILE, and is FALSE. */
#define CUV_REFUSE(error, ...) \
  (g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FILE, __VA_ARGS__), FALSE)
