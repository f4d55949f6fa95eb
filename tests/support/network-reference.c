/* Runs an ONNX file operator by operator in doubles, with nothing fused. */
#include "support/network-reference.h"

#include <math.h>
#include <string.h>

#include "frame/pixel.h"
#include "support/onnx-graph.h"

/* Always channels first: operators that only lay out are passed over. */
typedef struct
{
  gint n_channels, height, width;
  gdouble values[];
} Planes;

#define AT(planes, c, y, x) \
  (planes)->values[((c) * (planes)->height + (y)) * (planes)->width + (x)]

static Planes *
planes_new (gint n_channels, gint height, gint width)
{
  Planes *planes = g_malloc0 (
      sizeof *planes + sizeof (gdouble) * n_channels * height * width);

  *planes = (Planes){ n_channels, height, width };
  return planes;
}

static gdouble
weight_at (const CuvOnnx__Tensor *tensor, gsize index)
{
  gfloat value;

  if (tensor->n_float_data)
    return tensor->float_data[index];
  memcpy (&value, tensor->raw_data.data + index * sizeof value, sizeof value);
  return value;
}

static void
add_tap (Planes *out, gint k, const Planes *in, gint c, gint dy, gint dx,
    gdouble weight)
{
  const gint stride = in->width / out->width;

  for (gint y = dy < 0; y < out->height && y * stride + dy < in->height; y++) {
    for (gint x = dx < 0; x < out->width && x * stride + dx < in->width; x++)
      AT (out, k, y, x) +=
          weight * AT (in, c, y * stride + dy, x * stride + dx);
  }
}

static Planes *
convolve (
    const CuvOnnx__Graph *graph, const CuvOnnx__Node *node, const Planes *in)
{
  const CuvOnnx__Tensor *weights =
      test_graph_find_tensor (graph, node->input[1]);
  const CuvOnnx__Tensor *bias =
      node->n_input > 2 ? test_graph_find_tensor (graph, node->input[2]) : NULL;
  const gint n_inputs = (gint) weights->dims[1],
             rim = (gint) weights->dims[2] / 2;
  const gint stride = g_str_equal (node->input[0], TEST_GRAPH_INPUT) ? 2 : 1;
  Planes *out = planes_new (
      (gint) weights->dims[0], in->height / stride, in->width / stride);
  gsize index = 0;

  for (gint k = 0; k < out->n_channels; k++) {
    for (gint i = 0; bias && i < out->height * out->width; i++)
      AT (out, k, 0, i) = weight_at (bias, k);
    for (gint c = 0; c < n_inputs; c++) {
      for (gint dy = -rim; dy <= rim; dy++) {
        for (gint dx = -rim; dx <= rim; dx++)
          add_tap (out, k, in, n_inputs < in->n_channels ? k : c, dy, dx,
              weight_at (weights, index++));
      }
    }
  }
  return out;
}

static gdouble
compute (
    gchar operation, const Planes *a, const Planes *b, gint c, gint y, gint x)
{
  switch (operation) {
    case 'm':
      return fmax (fmax (AT (a, c, 2 * y, 2 * x), AT (a, c, 2 * y, 2 * x + 1)),
          fmax (AT (a, c, 2 * y + 1, 2 * x), AT (a, c, 2 * y + 1, 2 * x + 1)));
    case '2':
      return AT (a, c, y / 2, x / 2);
    case '+':
      return AT (a, c, y, x) + AT (b, c, y, x);
    case 'r':
      return fmax (AT (a, c, y, x), 0);
    case 's':
      return 1 / (1 + exp (-AT (a, c, y, x)));
    default:
      return AT (a, c, y, x);
  }
}

static Planes *
apply (const gchar *type, const Planes *a, const Planes *b)
{
  const gchar operation = g_str_equal (type, "MaxPool") ? 'm'
      : g_str_equal (type, "Resize")                    ? '2'
      : g_str_equal (type, "Add")                       ? '+'
      : g_str_equal (type, "Relu")                      ? 'r'
      : g_str_equal (type, "Sigmoid")                   ? 's'
                                                        : '=';
  const gint up = operation == '2', down = operation == 'm';
  Planes *out = planes_new (
      a->n_channels, a->height << up >> down, a->width << up >> down);

  for (gint c = 0; c < out->n_channels; c++) {
    for (gint y = 0; y < out->height; y++) {
      for (gint x = 0; x < out->width; x++)
        AT (out, c, y, x) = compute (operation, a, b, c, y, x);
    }
  }
  return out;
}

static Planes *
read_picture (const CuvFrame *frame)
{
  Planes *planes = planes_new (
      3, CUV_ROUND_UP (frame->height, 32), CUV_ROUND_UP (frame->width, 32));

  for (gint y = 0; y < frame->height; y++) {
    for (gint x = 0; x < frame->width; x++) {
      for (gint c = 0; c < 3; c++)
        AT (planes, c, y, x) =
            cuv_pixel_channel (cuv_frame_read_pixel (frame, x, y), c);
    }
  }
  return planes;
}

static void
decode_head (GHashTable *results, gint stride, GArray *faces)
{
  const Planes *out[TEST_N_OUTPUTS];

  for (gint kind = 0; kind < TEST_N_OUTPUTS; kind++) {
    g_autofree gchar *name =
        g_strdup_printf ("%s_%d", test_output_names[kind], stride);

    out[kind] = g_hash_table_lookup (results, name);
  }
  for (gint y = 0; y < out[0]->height; y++) {
    for (gint x = 0; x < out[0]->width; x++) {
      CuvFace face = {
        .confidence = sqrt (AT (out[0], 0, y, x) * AT (out[1], 0, y, x)),
        .width = exp (AT (out[2], 2, y, x)) * stride,
        .height = exp (AT (out[2], 3, y, x)) * stride,
      };

      face.x = (x + AT (out[2], 0, y, x)) * stride - face.width / 2;
      face.y = (y + AT (out[2], 1, y, x)) * stride - face.height / 2;
      for (gint i = 0; i < CUV_N_LANDMARKS; i++) {
        face.landmarks[i].x = (x + AT (out[3], 2 * i, y, x)) * stride;
        face.landmarks[i].y = (y + AT (out[3], 2 * i + 1, y, x)) * stride;
      }
      g_array_append_val (faces, face);
    }
  }
}

GArray *
test_network_reference (GBytes *model, const CuvFrame *frame)
{
  CuvOnnx__Model *onnx = cuv_onnx__model__unpack (
      NULL, g_bytes_get_size (model), g_bytes_get_data (model, NULL));
  g_autoptr (GHashTable) results =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  GArray *faces = g_array_new (FALSE, FALSE, sizeof (CuvFace));

  g_hash_table_insert (results, TEST_GRAPH_INPUT, read_picture (frame));
  for (gsize i = 0; i < onnx->graph->n_node; i++) {
    const CuvOnnx__Node *node = onnx->graph->node[i];
    const Planes *first = g_hash_table_lookup (results, node->input[0]);
    const Planes *last =
        g_hash_table_lookup (results, node->input[node->n_input - 1]);

    g_hash_table_insert (results, node->output[0],
        g_str_equal (node->op_type, "Conv")
            ? convolve (onnx->graph, node, first)
            : apply (node->op_type, first, last));
  }
  for (gint stride = 8; stride <= 32; stride *= 2)
    decode_head (results, stride, faces);
  cuv_onnx__model__free_unpacked (onnx, NULL);
  return faces;
}
