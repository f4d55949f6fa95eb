/* Attributes and tensors of an unpacked ONNX file. */
#pragma once

#include "file/refuse.h"
#include "network/layers.h"
#include "network/read/onnx.pb-c.h"

CuvNetwork *cuv_network_from_graph (
    const CuvOnnx__Graph *graph, GError **error);

/* NULL if the node has none of that name. */
const CuvOnnx__Attribute *cuv_onnx_find (
    const CuvOnnx__Node *node, const gchar *name);
gint64 cuv_onnx_get_int (
    const CuvOnnx__Node *node, const gchar *name, gint64 fallback);
const gchar *cuv_onnx_get_string (
    const CuvOnnx__Node *node, const gchar *name, const gchar *fallback);
/* Checks that each number of a list, or @fallback without one, is @wanted. */
gboolean cuv_onnx_check_ints (const CuvOnnx__Node *node, const gchar *name,
    gint64 fallback, gint64 wanted, GError **error);

/* Reads a tensor that must hold @n finite floats. */
gboolean cuv_onnx_read_floats (
    const CuvOnnx__Tensor *tensor, gfloat *floats, gsize n, GError **error);

/* A name from the file, made short and printable for a message. */
typedef struct
{
  gchar text[48];
} CuvOnnxName;

CuvOnnxName cuv_onnx_show (const gchar *name);
