/* MOG2's loops on the CPU. Most pixels are background, and match their heaviest
 * mode, so that no mode moves. Vector code learns from those, with the same
 * arithmetic as cuv_mog2_step(), which gets the others. */
#include "background/mog2/mog2-ops.h"
#include "device/vector.h"

#define ROWS_AT_ONCE 8
#define LANES CUV_MOG2_RUN
#define WORDS_AHEAD 4

/* The pixels of a mask word. Those that do not learn here get factors of 1 and
 * terms of 0, which leave their numbers exactly as they are. */
typedef struct
{
  int32_t learns[LANES]; /* a mask: see cuv_select() */
  int32_t counts[LANES];
  float keeps[LANES], penalties[LANES], totals[LANES];
} Word;

/* Returns the bits of the pixels that need nothing more. */
CUV_INLINE uint32_t
match_heaviest (CuvMog2Mixture first, const CuvMog2Rules *rules,
    const uint32_t *pixels, Word *word)
{
  const int n_channels = first.n_channels == 1 ? 1 : 3;
  float *weights = cuv_mog2_weight (first, 0);
  float *values = cuv_mog2_find_in_run (first);
  const int32_t may_learn = -(rules->rate > 0);
  const float threshold = rules->background_ratio > 0
      ? MIN (rules->threshold, rules->match_threshold)
      : 0;
  uint32_t plain = 0;

  CUV_LANE_LOOP
  for (ptrdiff_t i = 0; i < LANES; i++) {
    const float weight =
        rules->keep * weights[i] - rules->penalty + rules->rate;
    const float variance = values[i];
    float mean[3], color[3], distance, gain, next;
    int32_t is_plain, learns;

    for (ptrdiff_t c = 0; c < n_channels; c++) {
      mean[c] = values[(c + 1) * LANES + i];
      color[c] = (float) cuv_pixel_channel (pixels[i], (int) c);
    }
    distance = cuv_mog2_distance (mean, 1, color, n_channels);
    is_plain = -(word->counts[i] > 0) & -(distance < threshold * variance) &
        -(weight >= rules->penalty);
    plain |= is_plain & cuv_lane_bit (i);
    learns = word->learns[i] = is_plain & may_learn;

    gain = cuv_select (learns, rules->rate / weight, 0);
    next = variance + gain * (distance - variance);
    next = next < rules->min_variance ? rules->min_variance : next;
    next = next > rules->max_variance ? rules->max_variance : next;
    values[i] = cuv_select (learns, next, variance);
    for (ptrdiff_t c = 0; c < n_channels; c++)
      values[(c + 1) * LANES + i] = mean[c] - gain * (mean[c] - color[c]);
    word->keeps[i] = cuv_select (learns, rules->keep, 1);
    word->penalties[i] = cuv_select (learns, rules->penalty, 0);
    word->totals[i] = weights[i] = cuv_select (learns, weight, weights[i]);
  }
  return plain;
}

/* Nothing reads the weights beyond a pixel's count, which become 0. */
CUV_INLINE void
age_mode (CuvMog2Mixture first, int mode, Word *word)
{
  float *weights = cuv_mog2_weight (first, mode);

  CUV_LANE_LOOP
  for (ptrdiff_t i = 0; i < LANES; i++) {
    const float weight = word->keeps[i] * weights[i] - word->penalties[i];
    const int32_t exists = -(mode < word->counts[i]);
    const int32_t is_light = -(weight < word->penalties[i]);

    weights[i] = cuv_select (exists & ~is_light, weight, 0);
    word->totals[i] += weights[i];
    word->counts[i] += exists & is_light;
  }
}

CUV_INLINE void
normalize (CuvMog2Mixture first, int n_modes, const Word *word)
{
  float factors[LANES];

  CUV_LANE_LOOP
  for (ptrdiff_t i = 0; i < LANES; i++) {
    const float total = cuv_select (word->learns[i], word->totals[i], 1);

    factors[i] = cuv_select (-(total > FLT_EPSILON), 1 / total, 0);
  }
  for (int mode = 0; mode < n_modes; mode++) {
    float *weights = cuv_mog2_weight (first, mode);

    CUV_LANE_LOOP
    for (ptrdiff_t i = 0; i < LANES; i++)
      weights[i] *= factors[i];
  }
}

/* The most that a pixel of the word has. */
CUV_INLINE int
count_modes (CuvMog2Mixture first)
{
  const uint8_t *counts = first.planes->counts + first.index;
  uint8_t most = 0;

  CUV_LANE_LOOP
  for (ptrdiff_t i = 0; i < LANES; i++)
    most = MAX (most, counts[i]);
  return most;
}

/* Returns the bits of the pixels that it has dealt with. */
CUV_INLINE uint32_t
learn_plain_pixels (
    CuvMog2Mixture first, const CuvMog2Rules *rules, const uint32_t *pixels)
{
  uint8_t *counts = first.planes->counts + first.index;
  const int n_modes = count_modes (first);
  uint32_t plain;
  Word word;

  CUV_LANE_LOOP
  for (ptrdiff_t i = 0; i < LANES; i++)
    word.counts[i] = counts[i];
  plain = match_heaviest (first, rules, pixels, &word);
  for (int mode = 1; mode < n_modes; mode++)
    age_mode (first, mode, &word);
  normalize (first, n_modes, &word);
  CUV_LANE_LOOP
  for (ptrdiff_t i = 0; i < LANES; i++)
    counts[i] = (uint8_t) word.counts[i];
  return plain;
}

/* A word's numbers lie in more places than the processor foresees. */
CUV_INLINE void
fetch_word (CuvMog2Mixture first)
{
  for (ptrdiff_t i = 0; i < (first.n_channels + 1) * LANES; i += LANES / 2)
    __builtin_prefetch (cuv_mog2_find_in_run (first) + i);
  for (int mode = 0, end = count_modes (first); mode < end; mode++) {
    __builtin_prefetch (cuv_mog2_weight (first, mode));
    __builtin_prefetch (cuv_mog2_weight (first, mode) + LANES / 2);
  }
}

CUV_INLINE void
fetch_gaussians (CuvMog2Mixture mixture)
{
  const int end = cuv_min (
      mixture.planes->counts[mixture.index] + 1, mixture.planes->capacity);

  for (int mode = 1; mode < end; mode++)
    __builtin_prefetch ((const float *) mixture.planes->gaussians +
        (size_t) cuv_mog2_locate (mixture, mode) * (mixture.n_channels + 1));
}

/* Rows from @end on are another thread's, so their counts must not be read. */
CUV_INLINE void
classify_row (const CuvMog2Arguments *arguments, gint y, guint end,
    const guint32 *pixels, int n_channels)
{
  const CuvRawMask *mask = &arguments->mask;
  guint32 *foregrounds = cuv_bits_row (&mask->foreground, y);
  /* Copies, which the compiler knows the model's stores cannot change. */
  CuvMog2Planes planes = arguments->planes;
  CuvMog2Rules rules = arguments->rules;
  CuvMog2Mixture mixture = { &planes, 0, n_channels, CUV_MOG2_MAX_MODES };

  for (gint word = 0; word < mask->foreground.stride; word++) {
    const guint32 start = y * planes.pitch + word * LANES;

    mixture.index =
        MIN (start + WORDS_AHEAD * LANES, end * planes.pitch - LANES);
    fetch_word (mixture);
    mixture.index = start;
    foregrounds[word] = cuv_bits_inside (&mask->foreground, word) &
        ~learn_plain_pixels (mixture, &rules, pixels + word * LANES);
    for (guint32 left = foregrounds[word]; left; left &= left - 1) {
      mixture.index = start + __builtin_ctz (left);
      fetch_gaussians (mixture);
    }
  }
  for (gint word = 0; word < mask->foreground.stride; word++) {
    guint32 foreground = 0, shadow = 0;

    for (guint32 left = foregrounds[word]; left; left &= left - 1) {
      const gint bit = __builtin_ctz (left), x = word * LANES + bit;
      CuvMog2Verdict verdict;

      mixture.index = y * planes.pitch + x;
      verdict =
          cuv_mog2_step (mixture, &rules, cuv_mog2_begin (mixture), pixels[x]);
      foreground |= (guint32) (verdict == CUV_MOG2_FOREGROUND) << bit;
      shadow |= (guint32) (verdict == CUV_MOG2_SHADOW) << bit;
    }
    foregrounds[word] = foreground;
    cuv_bits_row (&mask->shadow, y)[word] = shadow;
  }
}

CUV_VECTORIZED static void
classify_rows (gpointer data, guint first, guint end, guint worker)
{
  const CuvMog2Arguments *arguments = data;
  guint32 pixels[CUV_MAX_FRAME_SIDE];

  for (guint x = arguments->frame.width; x < arguments->planes.pitch; x++)
    pixels[x] = 0;
  for (guint y = first; y < end; y++) {
    cuv_frame_read_pixel_row (&arguments->frame, y, pixels);
    if (arguments->frame.model == CUV_COLOR_GRAY)
      classify_row (arguments, y, end, pixels, 1);
    else
      classify_row (arguments, y, end, pixels, 3);
  }
}

static void
cpu_classify (CuvBackend *backend, CuvMog2Arguments *arguments)
{
  cuv_backend_parallel_for (
      backend, arguments->frame.height, ROWS_AT_ONCE, classify_rows, arguments);
}

static void
render_rows (gpointer data, guint first, guint end, guint worker)
{
  const CuvMog2RenderArguments *arguments = data;

  for (guint y = first; y < end; y++)
    for (gint x = 0; x < arguments->width; x++)
      cuv_mog2_render (arguments, x, y);
}

static void
cpu_render (CuvBackend *backend, CuvMog2RenderArguments *arguments)
{
  cuv_backend_parallel_for (
      backend, arguments->height, ROWS_AT_ONCE, render_rows, arguments);
}

const CuvMog2Ops cuv_mog2_cpu_ops = { cpu_classify, cpu_render };
