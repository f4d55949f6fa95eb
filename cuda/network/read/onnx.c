/* Attributes and tensors of an unpacked ONNX file. */
#include "network/read/onnx.h"

#include <math.h>
#include <string.h>

#define TYPE_FLOAT 1
#define LOCATION_EXTERNAL 1

const CuvOnnx__Attribute *
cuv_onnx_find (const CuvOnnx__Node *node, const gchar *name)
{
  for (gsize i = 0; i < node->n_attribute; i++) {
    if (g_str_equal (node->attribute[i]->name, name))
      return node->attribute[i];
  }
  return NULL;
}

gint64
cuv_onnx_get_int (const CuvOnnx__Node *node, const gchar *name, gint64 fallback)
{
  const CuvOnnx__Attribute *attribute = cuv_onnx_find (node, name);

  return attribute ? attribute->i : fallback;
}

const gchar *
cuv_onnx_get_string (
    const CuvOnnx__Node *node, const gchar *name, const gchar *fallback)
{
  const CuvOnnx__Attribute *attribute = cuv_onnx_find (node, name);

  return attribute ? attribute->s : fallback;
}

gboolean
cuv_onnx_check_ints (const CuvOnnx__Node *node, const gchar *name,
    gint64 fallback, gint64 wanted, GError **error)
{
  const CuvOnnx__Attribute *list = cuv_onnx_find (node, name);
  gsize n = list ? list->n_ints : 0;

  for (gsize i = 0; i < MAX (n, 1); i++) {
    gint64 value = n ? list->ints[i] : fallback;

    if (value != wanted)
      return CUV_REFUSE (error,
          "it has %s of %" G_GINT64_FORMAT ", where only %" G_GINT64_FORMAT
          " is supported",
          name, value, wanted);
  }
  return TRUE;
}

static gfloat
read_little_endian (const guint8 *bytes)
{
  guint32 bits;
  gfloat value;

  memcpy (&bits, bytes, sizeof bits);
  bits = GUINT32_FROM_LE (bits);
  memcpy (&value, &bits, sizeof value);
  return value;
}

gboolean
cuv_onnx_read_floats (
    const CuvOnnx__Tensor *tensor, gfloat *floats, gsize n, GError **error)
{
  const CuvOnnxName name = cuv_onnx_show (tensor->name);
  const ProtobufCBinaryData *raw = &tensor->raw_data;

  if (tensor->data_type != TYPE_FLOAT)
    return CUV_REFUSE (
        error, "the tensor \"%s\" is not of 32-bit floats", name.text);
  if (tensor->data_location == LOCATION_EXTERNAL)
    return CUV_REFUSE (error,
        "the tensor \"%s\" is in another file; export the model as one file",
        name.text);
  if (raw->len ? raw->len != n * sizeof *floats : tensor->n_float_data != n)
    return CUV_REFUSE (
        error, "the tensor \"%s\" does not hold %zu numbers", name.text, n);

  for (gsize i = 0; i < n; i++) {
    floats[i] = raw->len ? read_little_endian (raw->data + i * sizeof *floats)
                         : tensor->float_data[i];
    if (!isfinite (floats[i]))
      return CUV_REFUSE (error,
          "the tensor \"%s\" holds a number that is not finite", name.text);
  }
  return TRUE;
}

CuvOnnxName
cuv_onnx_show (const gchar *name)
{
  CuvOnnxName shown = { "" };

  for (gsize i = 0; name[i] && i + 1 < sizeof shown.text; i++)
    shown.text[i] = g_ascii_isprint (name[i]) ? name[i] : '?';
  return shown;
}
