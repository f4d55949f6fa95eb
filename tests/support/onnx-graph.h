/* Writes ONNX graphs, operator by operator. */
#pragma once

#include <glib.h>

#include "network/read/onnx.pb-c.h"

#define TEST_GRAPH_INPUT "input"

/* A test may change `onnx` at will: the graph frees only what it made. */
typedef struct
{
  CuvOnnx__Graph onnx;
  GPtrArray *nodes, *tensors, *memory;
} TestGraph;

TestGraph *test_graph_new (void);
void test_graph_free (TestGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestGraph, test_graph_free)

GBytes *test_graph_pack (const TestGraph *graph);

typedef enum
{
  TEST_CONV_STEM,
  TEST_CONV_POINTWISE,
  TEST_CONV_DEPTHWISE,
} TestConvKind;

/* An operator's result. */
typedef struct
{
  const gchar *name;
  gint n_channels;
} TestFeatures;

/* How many weights each output channel of such a convolution has. */
gint test_conv_filter_size (TestConvKind kind, gint n_inputs);

/* @bias may be NULL. */
TestFeatures test_graph_conv (TestGraph *graph, TestConvKind kind,
    TestFeatures input, gint n_outputs, const gfloat *weights,
    const gfloat *bias);
/* An operator that needs no attribute, such as "Relu". */
TestFeatures test_graph_apply (
    TestGraph *graph, const gchar *type, TestFeatures input);
TestFeatures test_graph_pool (TestGraph *graph, TestFeatures input);
TestFeatures test_graph_enlarge (TestGraph *graph, TestFeatures input);
TestFeatures test_graph_add (TestGraph *graph, TestFeatures a, TestFeatures b);

#define TEST_N_OUTPUTS 4
/* Of the outputs cls, obj, bbox and kps. */
extern const gint test_output_channels[TEST_N_OUTPUTS];
extern const gchar *const test_output_names[TEST_N_OUTPUTS];

/* Lays @input out as YuNet does for output number @kind. */
void test_graph_output (
    TestGraph *graph, TestFeatures input, gint kind, gint stride);

/* Node number @index of those of @type. */
CuvOnnx__Node *test_graph_find_node (
    const TestGraph *graph, const gchar *type, guint index);
CuvOnnx__Tensor *test_graph_find_tensor (
    const CuvOnnx__Graph *graph, const gchar *name);
/* Adds the attribute if the node lacks it. */
CuvOnnx__Attribute *test_graph_attribute (
    TestGraph *graph, CuvOnnx__Node *node, const gchar *name);
