/* Writes ONNX graphs, operator by operator. */
#include "support/onnx-graph.h"

#define MAX_ATTRIBUTES 8
#define TYPE_FLOAT 1

const gint test_output_channels[] = { 1, 1, 4, 10 };
const gchar *const test_output_names[] = { "cls", "obj", "bbox", "kps" };

static gpointer
own (TestGraph *graph, gpointer memory)
{
  g_ptr_array_add (graph->memory, memory);
  return memory;
}

#define COPY(graph, ...) \
  own (graph, g_memdup2 (&(__VA_ARGS__), sizeof (__VA_ARGS__)))

TestGraph *
test_graph_new (void)
{
  TestGraph *graph = g_new0 (TestGraph, 1);
  CuvOnnx__Port input = CUV_ONNX__PORT__INIT;

  graph->nodes = g_ptr_array_new ();
  graph->tensors = g_ptr_array_new ();
  graph->memory = g_ptr_array_new_with_free_func (g_free);
  cuv_onnx__graph__init (&graph->onnx);
  input.name = TEST_GRAPH_INPUT;
  graph->onnx.input = COPY (graph, (gpointer[]){ COPY (graph, input) });
  graph->onnx.n_input = 1;
  return graph;
}

void
test_graph_free (TestGraph *graph)
{
  g_ptr_array_unref (graph->nodes);
  g_ptr_array_unref (graph->tensors);
  g_ptr_array_unref (graph->memory);
  g_free (graph);
}

GBytes *
test_graph_pack (const TestGraph *graph)
{
  CuvOnnx__Model model = CUV_ONNX__MODEL__INIT;
  guint8 *bytes;

  model.has_ir_version = TRUE;
  model.ir_version = 6;
  model.graph = (CuvOnnx__Graph *) &graph->onnx;
  bytes = g_malloc (cuv_onnx__model__get_packed_size (&model));
  return g_bytes_new_take (bytes, cuv_onnx__model__pack (&model, bytes));
}

static const gchar *
add_tensor (
    TestGraph *graph, const gfloat *floats, gsize n_dims, const int64_t *dims)
{
  CuvOnnx__Tensor tensor = CUV_ONNX__TENSOR__INIT;

  tensor.name = own (graph, g_strdup_printf ("t%u", graph->tensors->len));
  tensor.has_data_type = TRUE;
  tensor.data_type = TYPE_FLOAT;
  tensor.n_dims = n_dims;
  tensor.dims = own (graph, g_memdup2 (dims, n_dims * sizeof *dims));
  tensor.n_float_data = 1;
  for (gsize i = 0; i < n_dims; i++)
    tensor.n_float_data *= dims[i];
  tensor.float_data =
      own (graph, g_memdup2 (floats, tensor.n_float_data * sizeof *floats));

  g_ptr_array_add (graph->tensors, COPY (graph, tensor));
  graph->onnx.initializer = (CuvOnnx__Tensor **) graph->tensors->pdata;
  graph->onnx.n_initializer = graph->tensors->len;
  return tensor.name;
}

/* Inputs that are left out are NULL. */
static CuvOnnx__Node *
add_node (TestGraph *graph, const gchar *type, const gchar *first,
    const gchar *second, const gchar *third)
{
  CuvOnnx__Node node = CUV_ONNX__NODE__INIT;
  gchar *output = own (graph, g_strdup_printf ("n%u", graph->nodes->len));

  node.op_type = (gchar *) type;
  node.input = COPY (graph, (const gchar *[]){ first, second, third });
  node.n_input = 1 + (second != NULL) + (third != NULL);
  node.output = COPY (graph, output);
  node.n_output = 1;
  node.attribute = own (graph, g_new (gpointer, MAX_ATTRIBUTES));

  g_ptr_array_add (graph->nodes, COPY (graph, node));
  graph->onnx.node = (CuvOnnx__Node **) graph->nodes->pdata;
  graph->onnx.n_node = graph->nodes->len;
  return graph->onnx.node[graph->onnx.n_node - 1];
}

CuvOnnx__Attribute *
test_graph_attribute (TestGraph *graph, CuvOnnx__Node *node, const gchar *name)
{
  CuvOnnx__Attribute attribute = CUV_ONNX__ATTRIBUTE__INIT;

  for (gsize i = 0; i < node->n_attribute; i++) {
    if (g_str_equal (node->attribute[i]->name, name))
      return node->attribute[i];
  }
  g_assert_cmpuint (node->n_attribute, <, MAX_ATTRIBUTES);
  attribute.name = (gchar *) name;
  attribute.has_i = TRUE;
  attribute.ints = own (graph, g_new0 (int64_t, 4));
  return node->attribute[node->n_attribute++] = COPY (graph, attribute);
}

static void
set_ints (TestGraph *graph, CuvOnnx__Node *node, const gchar *name, gsize n,
    gint value)
{
  CuvOnnx__Attribute *attribute = test_graph_attribute (graph, node, name);

  while (attribute->n_ints < n)
    attribute->ints[attribute->n_ints++] = value;
}

gint
test_conv_filter_size (TestConvKind kind, gint n_inputs)
{
  if (kind == TEST_CONV_POINTWISE)
    return n_inputs;
  return kind == TEST_CONV_STEM ? 9 * n_inputs : 9;
}

TestFeatures
test_graph_conv (TestGraph *graph, TestConvKind kind, TestFeatures input,
    gint n_outputs, const gfloat *weights, const gfloat *bias)
{
  const gint side = kind == TEST_CONV_POINTWISE ? 1 : 3;
  const gint n_groups = kind == TEST_CONV_DEPTHWISE ? n_outputs : 1;
  const int64_t dims[] = { n_outputs, input.n_channels / n_groups, side, side };
  const gchar *filters = add_tensor (graph, weights, 4, dims);
  CuvOnnx__Node *node = add_node (graph, "Conv", input.name, filters,
      bias ? add_tensor (graph, bias, 1, dims) : NULL);

  test_graph_attribute (graph, node, "group")->i = n_groups;
  set_ints (graph, node, "pads", 4, side / 2);
  set_ints (graph, node, "strides", 2, kind == TEST_CONV_STEM ? 2 : 1);
  return (TestFeatures){ node->output[0], n_outputs };
}

TestFeatures
test_graph_apply (TestGraph *graph, const gchar *type, TestFeatures input)
{
  input.name = add_node (graph, type, input.name, NULL, NULL)->output[0];
  return input;
}

TestFeatures
test_graph_pool (TestGraph *graph, TestFeatures input)
{
  CuvOnnx__Node *node = add_node (graph, "MaxPool", input.name, NULL, NULL);

  set_ints (graph, node, "kernel_shape", 2, 2);
  set_ints (graph, node, "strides", 2, 2);
  return (TestFeatures){ node->output[0], input.n_channels };
}

TestFeatures
test_graph_enlarge (TestGraph *graph, TestFeatures input)
{
  const gchar *scales =
      add_tensor (graph, (gfloat[]){ 1, 1, 2, 2 }, 1, (int64_t[]){ 4 });

  input.name = add_node (graph, "Resize", input.name, "", scales)->output[0];
  return input;
}

TestFeatures
test_graph_add (TestGraph *graph, TestFeatures a, TestFeatures b)
{
  a.name = add_node (graph, "Add", a.name, b.name, NULL)->output[0];
  return a;
}

void
test_graph_output (TestGraph *graph, TestFeatures input, gint kind, gint stride)
{
  CuvOnnx__Node *node = add_node (graph, "Transpose", input.name, NULL, NULL);
  CuvOnnx__Attribute *order = test_graph_attribute (graph, node, "perm");

  order->n_ints = 4;
  order->ints = COPY (graph, (int64_t[]){ 0, 2, 3, 1 });
  if (test_output_channels[kind] == 1)
    node = add_node (graph, "Sigmoid", node->output[0], NULL, NULL);
  node->output[0] =
      own (graph, g_strdup_printf ("%s_%d", test_output_names[kind], stride));
}

CuvOnnx__Node *
test_graph_find_node (const TestGraph *graph, const gchar *type, guint index)
{
  for (gsize i = 0; i < graph->onnx.n_node; i++) {
    if (g_str_equal (graph->onnx.node[i]->op_type, type) && index-- == 0)
      return graph->onnx.node[i];
  }
  g_error ("The graph has too few nodes of the type %s", type);
}

CuvOnnx__Tensor *
test_graph_find_tensor (const CuvOnnx__Graph *graph, const gchar *name)
{
  for (gsize i = 0; i < graph->n_initializer; i++) {
    if (g_str_equal (graph->initializer[i]->name, name))
      return graph->initializer[i];
  }
  g_error ("The graph has no tensor %s", name);
}
