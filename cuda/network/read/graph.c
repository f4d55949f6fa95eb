/* Walks an ONNX graph, checks each operator, and gives it to the fuser. */
#include <string.h>

#include "network/read/fuser.h"
#include "network/read/onnx.h"

typedef enum
{
  VALUE_PICTURE,
  VALUE_CONSTANT,
  VALUE_SHAPE, /* only tells a Reshape its sizes, so it is never computed */
  VALUE_FEATURES,
} ValueKind;

/* What a name in the graph stands for. */
typedef struct
{
  ValueKind kind;
  const CuvOnnx__Tensor *constant;
  CuvFeatures features;
  /* The operators that only prepare an output. */
  gboolean channels_last, reshaped, sigmoid;
} Value;

typedef struct
{
  CuvNetwork *network;
  GHashTable *values; /* name -> Value */
  GHashTable *n_readers; /* name -> count */
  CuvConvolution convolution;
} Reader;

/* @value comes as the node's first input, and leaves as its output. */
typedef gboolean (*ReadFunc) (
    Reader *self, const CuvOnnx__Node *node, Value *value, GError **error);

static const gchar *const output_names[CUV_N_HEADS][CUV_N_OUTPUTS] = {
  { "cls_8", "obj_8", "bbox_8", "kps_8" },
  { "cls_16", "obj_16", "bbox_16", "kps_16" },
  { "cls_32", "obj_32", "bbox_32", "kps_32" },
};

/* NULL if the node leaves that input out. */
static const Value *
get_input (const Reader *self, const CuvOnnx__Node *node, gsize index)
{
  return index < node->n_input && *node->input[index]
      ? g_hash_table_lookup (self->values, node->input[index])
      : NULL;
}

static gboolean
check_features (const Value *value, GError **error)
{
  if (!value || value->kind != VALUE_FEATURES)
    return CUV_REFUSE (error, "its input does not come from a convolution");
  return !(value->channels_last || value->reshaped || value->sigmoid) ||
      CUV_REFUSE (error,
          "it follows a Transpose, Reshape or Sigmoid, which are supported "
          "only at the outputs");
}

static gboolean
check_window (const CuvOnnx__Node *node, gint stride, gint pad, GError **error)
{
  const gchar *auto_pad = cuv_onnx_get_string (node, "auto_pad", "NOTSET");

  if (!g_str_equal (auto_pad, "NOTSET") &&
      !(pad == 0 && g_str_equal (auto_pad, "VALID")))
    return CUV_REFUSE (error, "auto_pad is not supported");
  return cuv_onnx_check_ints (node, "strides", 1, stride, error) &&
      cuv_onnx_check_ints (node, "pads", 0, pad, error) &&
      cuv_onnx_check_ints (node, "dilations", 1, 1, error);
}

static gboolean
read_weights (Reader *self, const CuvOnnx__Node *node, GError **error)
{
  const CuvOnnx__Tensor *weights = get_input (self, node, 1)->constant;
  const Value *bias = get_input (self, node, 2);
  const int64_t *dims = weights->dims;
  CuvConvolution *convolution = &self->convolution;

  if (bias && !bias->constant)
    return CUV_REFUSE (error, "its bias is not a constant");
  convolution->n_outputs = (gint) dims[0];
  memset (convolution->bias, 0, sizeof convolution->bias);
  return cuv_onnx_read_floats (weights, convolution->weights,
             dims[0] * dims[1] * dims[2] * dims[3], error) &&
      (!bias ||
          cuv_onnx_read_floats (
              bias->constant, convolution->bias, dims[0], error));
}

static gboolean
has_filters (const int64_t *dims, gint n_inputs, gint side)
{
  return dims[1] == n_inputs && dims[2] == side && dims[3] == side;
}

static gboolean
read_stem (Reader *self, const CuvOnnx__Node *node, const int64_t *dims,
    Value *value, GError **error)
{
  if (self->network->layers->len > 0)
    return CUV_REFUSE (error, "only one convolution may read the picture");
  if (!has_filters (dims, 3, 3) || cuv_onnx_get_int (node, "group", 1) != 1)
    return CUV_REFUSE (
        error, "the first convolution must be 3x3, over three colours");
  if (!check_window (node, 2, 1, error) || !read_weights (self, node, error))
    return FALSE;
  *value = (Value){ .kind = VALUE_FEATURES,
    .features = cuv_fuse_stem (self->network, &self->convolution) };
  return TRUE;
}

static gboolean
read_conv (
    Reader *self, const CuvOnnx__Node *node, Value *value, GError **error)
{
  const Value *weights = get_input (self, node, 1);
  const gint64 group = cuv_onnx_get_int (node, "group", 1);
  const gint n_inputs = value->features.n_channels;
  const int64_t *dims;
  gboolean pointwise;

  if (!weights || !weights->constant || weights->constant->n_dims != 4)
    return CUV_REFUSE (error, "its weights are not a constant with four axes");
  dims = weights->constant->dims;
  if (dims[0] < 1 || dims[0] > CUV_MAX_CHANNELS)
    return CUV_REFUSE (error,
        "it has %" G_GINT64_FORMAT " channels, and the limit is %d", dims[0],
        CUV_MAX_CHANNELS);
  if (value->kind == VALUE_PICTURE)
    return read_stem (self, node, dims, value, error);
  if (!check_features (value, error))
    return FALSE;

  pointwise = group == 1 && has_filters (dims, n_inputs, 1);
  if (!pointwise &&
      !(group == n_inputs && dims[0] == n_inputs && has_filters (dims, 1, 3)))
    return CUV_REFUSE (error,
        "it is neither 1x1 nor depthwise 3x3 over its input's %d channels",
        n_inputs);
  if (!check_window (node, 1, !pointwise, error) ||
      !read_weights (self, node, error))
    return FALSE;
  (pointwise ? cuv_fuse_pointwise : cuv_fuse_depthwise) (
      self->network, &value->features, &self->convolution);
  return TRUE;
}

static gboolean
read_relu (
    Reader *self, const CuvOnnx__Node *node, Value *value, GError **error)
{
  if (!check_features (value, error))
    return FALSE;
  cuv_fuse_relu (self->network, &value->features);
  return TRUE;
}

static gboolean
read_max_pool (
    Reader *self, const CuvOnnx__Node *node, Value *value, GError **error)
{
  if (!check_features (value, error) ||
      !cuv_onnx_check_ints (node, "kernel_shape", 0, 2, error) ||
      !check_window (node, 2, 0, error))
    return FALSE;
  if (value->features.level == CUV_LAST_LEVEL)
    return CUV_REFUSE (
        error, "it makes a stride above the limit of %d", 1 << CUV_LAST_LEVEL);
  cuv_fuse_pool (self->network, &value->features);
  return TRUE;
}

/* Several of ONNX's ways to round give cell x / 2 when they double. */
static gboolean
repeats_cells (const CuvOnnx__Node *node)
{
  const gchar *places = cuv_onnx_get_string (
      node, "coordinate_transformation_mode", "half_pixel");
  const gchar *rounding =
      cuv_onnx_get_string (node, "nearest_mode", "round_prefer_floor");

  if (!g_str_equal (cuv_onnx_get_string (node, "mode", "nearest"), "nearest"))
    return FALSE;
  if (g_str_equal (places, "asymmetric"))
    return g_str_has_suffix (rounding, "floor");
  return g_str_has_suffix (places, "half_pixel") &&
      g_str_has_prefix (rounding, "round");
}

static gboolean
read_resize (
    Reader *self, const CuvOnnx__Node *node, Value *value, GError **error)
{
  /* Operator set 10 has no region before the scales. */
  const Value *given = get_input (self, node, node->n_input == 2 ? 1 : 2);
  gfloat scales[4];

  if (!check_features (value, error))
    return FALSE;
  if (!given || !given->constant || get_input (self, node, 3))
    return CUV_REFUSE (error, "it needs constant scales, not sizes");
  if (!cuv_onnx_read_floats (given->constant, scales, 4, error))
    return FALSE;
  if (scales[0] != 1 || scales[1] != 1 || scales[2] != 2 || scales[3] != 2 ||
      !repeats_cells (node))
    return CUV_REFUSE (error, "only doubling to the nearest is supported");
  if (value->features.level == 1)
    return CUV_REFUSE (error, "it makes a stride below the limit of 2");
  cuv_fuse_enlarge (&value->features);
  return TRUE;
}

static gboolean
read_add (Reader *self, const CuvOnnx__Node *node, Value *value, GError **error)
{
  const Value *other = get_input (self, node, 1);

  if (!check_features (value, error) || !check_features (other, error))
    return FALSE;
  if (value->features.level != other->features.level ||
      value->features.n_channels != other->features.n_channels)
    return CUV_REFUSE (error, "its inputs differ in size");
  cuv_fuse_add (self->network, &value->features, other->features);
  return TRUE;
}

static gboolean
read_sigmoid (
    Reader *self, const CuvOnnx__Node *node, Value *value, GError **error)
{
  if (value->kind != VALUE_FEATURES || value->sigmoid)
    return check_features (value, error);
  value->sigmoid = TRUE;
  return TRUE;
}

static gboolean
read_transpose (
    Reader *self, const CuvOnnx__Node *node, Value *value, GError **error)
{
  static const int64_t channels_last[] = { 0, 2, 3, 1 };
  const CuvOnnx__Attribute *order = cuv_onnx_find (node, "perm");

  if (value->kind != VALUE_FEATURES || value->channels_last || value->reshaped)
    return check_features (value, error);
  if (!order || order->n_ints != 4 ||
      memcmp (order->ints, channels_last, sizeof channels_last) != 0)
    return CUV_REFUSE (error, "only putting the channels last is supported");
  value->channels_last = TRUE;
  return TRUE;
}

/* The order of the numbers stays, and only that matters to the decoding. */
static gboolean
read_reshape (
    Reader *self, const CuvOnnx__Node *node, Value *value, GError **error)
{
  if (value->kind != VALUE_FEATURES)
    return check_features (value, error);
  value->reshaped = TRUE;
  return TRUE;
}

static gboolean
read_identity (
    Reader *self, const CuvOnnx__Node *node, Value *value, GError **error)
{
  return TRUE;
}

static gboolean
read_shape (
    Reader *self, const CuvOnnx__Node *node, Value *value, GError **error)
{
  *value = (Value){ .kind = VALUE_SHAPE };
  return TRUE;
}

static gboolean
read_shape_part (
    Reader *self, const CuvOnnx__Node *node, Value *value, GError **error)
{
  for (gsize i = 0; i < node->n_input; i++) {
    const Value *input = get_input (self, node, i);

    if (input && input->kind != VALUE_SHAPE && input->kind != VALUE_CONSTANT)
      return CUV_REFUSE (error, "it is supported only on shapes");
  }
  return read_shape (self, node, value, error);
}

static gboolean
read_constant (
    Reader *self, const CuvOnnx__Node *node, Value *value, GError **error)
{
  const CuvOnnx__Attribute *attribute = cuv_onnx_find (node, "value");

  *value = (Value){ .kind = VALUE_CONSTANT,
    .constant = attribute ? attribute->t : NULL };
  return TRUE;
}

static ReadFunc
find_operator (const CuvOnnx__Node *node)
{
  static const struct
  {
    const gchar *name;
    ReadFunc read;
  } operators[] = {
    { "Add", read_add },
    { "Concat", read_shape_part },
    { "Constant", read_constant },
    { "Conv", read_conv },
    { "Gather", read_shape_part },
    { "Identity", read_identity },
    { "MaxPool", read_max_pool },
    { "Relu", read_relu },
    { "Reshape", read_reshape },
    { "Resize", read_resize },
    { "Shape", read_shape },
    { "Sigmoid", read_sigmoid },
    { "Slice", read_shape_part },
    { "Transpose", read_transpose },
    { "Unsqueeze", read_shape_part },
  };

  if (*node->domain && !g_str_equal (node->domain, "ai.onnx"))
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (operators); i++) {
    if (g_str_equal (node->op_type, operators[i].name))
      return operators[i].read;
  }
  return NULL;
}

static guint
get_n_readers (const Reader *self, const gchar *name)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->n_readers, name));
}

static void
count_reader (Reader *self, const gchar *name)
{
  g_hash_table_insert (self->n_readers, (gpointer) name,
      GUINT_TO_POINTER (get_n_readers (self, name) + 1));
}

static gboolean
define (Reader *self, const gchar *name, Value value, GError **error)
{
  if (get_n_readers (self, name) > 1)
    value.features.stage = CUV_STAGE_CLOSED;
  return g_hash_table_insert (
             self->values, (gpointer) name, g_memdup2 (&value, sizeof value)) ||
      CUV_REFUSE (error, "\"%s\" is defined twice", cuv_onnx_show (name).text);
}

static gboolean
read_node (Reader *self, const CuvOnnx__Node *node, GError **error)
{
  const Value *first = get_input (self, node, 0);
  Value value = first ? *first : (Value){ .kind = VALUE_CONSTANT };

  if (node->n_output != 1)
    return CUV_REFUSE (error, "it does not have one output");
  for (gsize i = 0; i < node->n_input; i++) {
    if (*node->input[i] && !get_input (self, node, i))
      return CUV_REFUSE (error, "nothing before it gives its input \"%s\"",
          cuv_onnx_show (node->input[i]).text);
  }
  return find_operator (node) (self, node, &value, error) &&
      define (self, node->output[0], value, error);
}

static gboolean
read_output (Reader *self, gint head, CuvOutputKind kind, GError **error)
{
  const gchar *name = output_names[head][kind];
  Value *value = g_hash_table_lookup (self->values, name);
  const gint level = CUV_FIRST_HEAD_LEVEL + head;
  const gint n_channels = cuv_output_channels[kind];
  const gboolean is_score = n_channels == 1;

  if (!value)
    return CUV_REFUSE (
        error, "it is another network than YuNet: it has no output %s", name);
  if (value->features.level != level ||
      value->features.n_channels != n_channels ||
      !(is_score || value->channels_last))
    return CUV_REFUSE (error,
        "its output %s is not a row of %d for each cell of %d pixels", name,
        n_channels, 1 << level);
  if (value->sigmoid != is_score)
    return CUV_REFUSE (error, "its output %s must %s a Sigmoid", name,
        is_score ? "pass" : "not pass");
  self->network->outputs[head][kind].tensor =
      cuv_fuse_store (self->network, &value->features);
  return TRUE;
}

static gboolean
check_operators (const CuvOnnx__Graph *graph, GError **error)
{
  for (gsize i = 0; i < graph->n_node; i++) {
    const gchar *type = graph->node[i]->op_type;

    if (find_operator (graph->node[i]))
      continue;
    if (g_str_equal (type, "BatchNormalization"))
      return CUV_REFUSE (error,
          "it uses BatchNormalization; if it is a retrained YuNet, export it "
          "in evaluation mode, to fold it into the convolutions");
    return CUV_REFUSE (error, "%s: it uses the operator %s",
        strstr (type, "uantize") || g_str_has_prefix (type, "QLinear")
            ? "it is quantised, and only 32-bit floats are supported"
            : "it is another network than YuNet",
        cuv_onnx_show (type).text);
  }
  return graph->n_node <= CUV_MAX_NODES ||
      CUV_REFUSE (error, "it has %zu nodes, and the limit is %d", graph->n_node,
          CUV_MAX_NODES);
}

static void
count_readers (Reader *self, const CuvOnnx__Graph *graph)
{
  for (gsize i = 0; i < graph->n_node; i++) {
    const CuvOnnx__Node *node = graph->node[i];

    for (gsize j = 0; j < node->n_input; j++)
      count_reader (self, node->input[j]);
  }
  for (gint i = 0; i < CUV_N_HEADS * CUV_N_OUTPUTS; i++)
    count_reader (self, output_names[i / CUV_N_OUTPUTS][i % CUV_N_OUTPUTS]);
}

/* Older files list the constants among the inputs too. */
static gboolean
read_inputs (Reader *self, const CuvOnnx__Graph *graph, GError **error)
{
  guint n_pictures = 0;

  for (gsize i = 0; i < graph->n_initializer; i++) {
    const CuvOnnx__Tensor *tensor = graph->initializer[i];

    if (!define (self, tensor->name,
            (Value){ .kind = VALUE_CONSTANT, .constant = tensor }, error))
      return FALSE;
  }
  for (gsize i = 0; i < graph->n_input; i++) {
    const gchar *name = graph->input[i]->name;

    if (!g_hash_table_contains (self->values, name))
      n_pictures += define (self, name, (Value){ .kind = VALUE_PICTURE }, NULL);
  }
  return n_pictures == 1 ||
      CUV_REFUSE (error,
          "it is another network than YuNet: it has %u inputs, not one",
          n_pictures);
}

static gboolean
read_graph (Reader *self, const CuvOnnx__Graph *graph, GError **error)
{
  if (!check_operators (graph, error))
    return FALSE;
  count_readers (self, graph);
  if (!read_inputs (self, graph, error))
    return FALSE;

  for (gsize i = 0; i < graph->n_node; i++) {
    if (!read_node (self, graph->node[i], error)) {
      g_prefix_error (error,
          "it is not a network of YuNet's kind: node %zu (%s): ", i + 1,
          graph->node[i]->op_type);
      return FALSE;
    }
  }
  for (gint i = 0; i < CUV_N_HEADS * CUV_N_OUTPUTS; i++) {
    if (!read_output (self, i / CUV_N_OUTPUTS, i % CUV_N_OUTPUTS, error))
      return FALSE;
  }
  return self->network->layers->len <= CUV_MAX_LAYERS ||
      CUV_REFUSE (error, "it makes %u layers, and the limit is %d",
          self->network->layers->len, CUV_MAX_LAYERS);
}

CuvNetwork *
cuv_network_from_graph (const CuvOnnx__Graph *graph, GError **error)
{
  g_autoptr (CuvNetwork) network = g_new0 (CuvNetwork, 1);
  g_autoptr (GHashTable) values =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  g_autoptr (GHashTable) n_readers = g_hash_table_new (g_str_hash, g_str_equal);
  Reader self = {
    .network = network, .values = values, .n_readers = n_readers
  };

  network->layers = g_ptr_array_new_with_free_func (g_free);
  if (!read_graph (&self, graph, error))
    return NULL;
  cuv_network_schedule (network);
  return g_steal_pointer (&network);
}

void
cuv_network_free (CuvNetwork *self)
{
  g_ptr_array_unref (self->layers);
  g_free (self);
}
