/* A face network of YuNet's kind, read from the user's ONNX file. */
#pragma once

#include "device/error.h"

#define CUV_NETWORK_DEFAULT "face_detection_yunet_2023mar"

#define CUV_NETWORK_MAX_FILE_SIZE (8 << 20)

/* Never changes once it is read, so threads may share it. */
typedef struct CuvNetwork CuvNetwork;

/* @model is a path, or the name of a file in cudavision/models under the XDG
 * data folders, with or without ".onnx". Errors are whole sentences for users,
 * with the code CUV_ERROR_NOT_FOUND or CUV_ERROR_BAD_FILE. */
CuvNetwork *cuv_network_load (const gchar *model, GError **error);
CuvNetwork *cuv_network_parse (gconstpointer data, gsize size, GError **error);
void cuv_network_free (CuvNetwork *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvNetwork, cuv_network_free)
