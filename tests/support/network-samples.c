/* Small face networks, for tests that have no model. */
#include "support/network-samples.h"

#include <math.h>

#define MAX_CHANNELS 64

static const TestFeatures picture = { TEST_GRAPH_INPUT, 3 };
static const gfloat zeros[10];

static TestFeatures
blur (TestGraph *graph, TestFeatures input)
{
  static const gfloat weights[] = { 1 / 16.F, 2 / 16.F, 1 / 16.F, 2 / 16.F,
    4 / 16.F, 2 / 16.F, 1 / 16.F, 2 / 16.F, 1 / 16.F };

  return test_graph_conv (graph, TEST_CONV_DEPTHWISE, input, 1, weights, NULL);
}

/* 0 up to a grey of 140, and 1 at 235. */
static TestFeatures
find_brightness (TestGraph *graph)
{
  gfloat weights[27];

  for (gsize i = 0; i < G_N_ELEMENTS (weights); i++)
    weights[i] = 1 / (27 * 95.F);
  return test_graph_apply (graph, "Relu",
      test_graph_conv (graph, TEST_CONV_STEM, picture, 1, weights,
          (gfloat[]){ -140 / 95.F }));
}

/* Moves the box from the middle of its cell towards the brighter neighbour. */
static TestFeatures
place_box (TestGraph *graph, TestFeatures brightness, gint box_side)
{
  const gfloat size = logf ((gfloat) box_side / 8);
  const gfloat slopes[4][9] = { { [3] = -0.7F, [5] = 0.7F },
    { [1] = -0.7F, [7] = 0.7F } };
  TestFeatures copies = test_graph_conv (graph, TEST_CONV_POINTWISE, brightness,
      4, (gfloat[]){ 1, 1, 1, 1 }, NULL);

  return test_graph_conv (graph, TEST_CONV_DEPTHWISE, copies, 4,
      (const gfloat *) slopes, (gfloat[]){ 0.5F, 0.5F, size, size });
}

TestGraph *
test_graph_new_spots (gint box_side)
{
  static const gfloat landmarks[] = { 0, 0, 1, 0, 0.5F, 0.5F, 0.125F, 1, 0.875F,
    1 };
  TestGraph *graph = test_graph_new ();
  TestFeatures x =
      test_graph_pool (graph, blur (graph, find_brightness (graph)));

  x = test_graph_pool (graph, blur (graph, x));
  for (gint kind = 0; kind < 2; kind++)
    test_graph_output (graph,
        test_graph_conv (graph, TEST_CONV_POINTWISE, x, 1, (gfloat[]){ 16 },
            (gfloat[]){ -8 }),
        kind, 8);
  test_graph_output (graph, place_box (graph, x, box_side), 2, 8);
  test_graph_output (graph,
      test_graph_conv (graph, TEST_CONV_POINTWISE, x, 10, zeros, landmarks), 3,
      8);

  /* The other heads find nothing. */
  for (gint stride = 16; stride <= 32; stride *= 2) {
    x = test_graph_pool (graph, x);
    for (gint kind = 0; kind < TEST_N_OUTPUTS; kind++)
      test_graph_output (graph,
          test_graph_conv (graph, TEST_CONV_POINTWISE, x,
              test_output_channels[kind], zeros, (gfloat[10]){ -20 }),
          kind, stride);
  }
  return graph;
}

GBytes *
test_network_spots (gint box_side)
{
  g_autoptr (TestGraph) graph = test_graph_new_spots (box_side);

  return test_graph_pack (graph);
}

typedef struct
{
  TestGraph *graph;
  GRand *random;
} Maker;

static gint
below (Maker *maker, gint end)
{
  return g_rand_int_range (maker->random, 0, end);
}

/* Fine levels have many cells, so they get few channels. */
static gint
choose_channels (Maker *maker, gint level)
{
  static const gint counts[] = { 3, 8, 16, 20, 33, MAX_CHANNELS };

  return counts[below (maker, MIN (3 + level, (gint) G_N_ELEMENTS (counts)))];
}

/* The weights keep the results about as large as the inputs. */
static TestFeatures
convolve (Maker *maker, TestConvKind kind, TestFeatures input, gint n_outputs)
{
  const gint size = test_conv_filter_size (kind, input.n_channels);
  const gdouble most = 1.5 / sqrt (size) / (kind == TEST_CONV_STEM ? 128 : 1);
  gfloat weights[MAX_CHANNELS * MAX_CHANNELS], bias[MAX_CHANNELS];

  for (gint i = 0; i < size * n_outputs; i++)
    weights[i] = (gfloat) g_rand_double_range (maker->random, -most, most);
  for (gint i = 0; i < n_outputs; i++)
    bias[i] = (gfloat) g_rand_double_range (maker->random, -0.2, 0.3);
  return test_graph_conv (maker->graph, kind, input, n_outputs, weights,
      below (maker, 8) ? bias : NULL);
}

static TestFeatures
add_operators (Maker *maker, TestFeatures x, gint level)
{
  TestFeatures earlier = x;

  for (gint n = below (maker, 5); n > 0; n--) {
    gint choice = below (maker, 7);

    if (choice < 2)
      x = convolve (
          maker, TEST_CONV_POINTWISE, x, choose_channels (maker, level));
    else if (choice < 4)
      x = convolve (maker, TEST_CONV_DEPTHWISE, x, x.n_channels);
    else if (choice == 4 && x.n_channels == earlier.n_channels)
      x = test_graph_add (maker->graph, earlier, x);
    else
      x = test_graph_apply (maker->graph, choice == 4 ? "Identity" : "Relu", x);
  }
  return x;
}

static void
add_head (Maker *maker, TestFeatures x, gint level)
{
  for (gint kind = 0; kind < TEST_N_OUTPUTS; kind++) {
    TestFeatures y = below (maker, 4) ? x : add_operators (maker, x, level);

    y = convolve (maker, TEST_CONV_POINTWISE, y, test_output_channels[kind]);
    if (below (maker, 4))
      y = convolve (maker, TEST_CONV_DEPTHWISE, y, y.n_channels);
    test_graph_output (maker->graph, y, kind, 1 << level);
  }
}

TestGraph *
test_graph_new_random (guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  Maker maker = { test_graph_new (), random };
  TestFeatures levels[6];
  TestFeatures x =
      convolve (&maker, TEST_CONV_STEM, picture, choose_channels (&maker, 1));

  for (gint level = 1; level <= 5; level++) {
    x = level > 1 ? test_graph_pool (maker.graph, x) : x;
    x = levels[level] = add_operators (&maker, x, level);
  }
  add_head (&maker, x, 5);
  for (gint level = 4; level >= 3; level--) {
    if (x.n_channels != levels[level].n_channels)
      x = convolve (&maker, TEST_CONV_POINTWISE, x, levels[level].n_channels);
    x = test_graph_add (
        maker.graph, levels[level], test_graph_enlarge (maker.graph, x));
    x = add_operators (&maker, x, level);
    add_head (&maker, x, level);
  }
  return maker.graph;
}
