/* Draws the conclusions that conditions.h names from a frame's fit. */
#include "background/adaptive/conditions.h"

#include <stdlib.h>

#include "events/scene.h"

#define NOISE_MARGIN 1.5
#define NOISE_RISE_FRAMES 32
#define NOISE_FALL_FRAMES 16

/* A caption may have colour in a picture without. */
#define MOST_COLORED_SHARE 0.05

#define SHADE_FRAMES 1000
/* An object's own edges agree with the scene's by chance, but seldom. */
#define LEAST_SHEER_SHARE 0.2
#define LEAST_SHEER_PROBES 32
/* In a shadow's darkest parts edges are too faint to tell. In 128ths. */
#define SHADE_SPREAD 16

/* Shares of the scene's edges. */
#define COVERING_SHARE 0.33
#define ENTERING_SHARE 0.12
#define CROWDED_SHARE 0.15
#define INTACT_SHARE 0.06
#define COVERED_SHARE 0.67

static gint
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const gdouble *) a > *(const gdouble *) b) -
      (*(const gdouble *) a < *(const gdouble *) b);
}

/* The sensor's noise is everywhere, unlike water, leaves and traffic. So the
 * calmer districts show it. */
static void
measure_noise (CuvConditions *self, const CuvAdaptiveJob *job)
{
  gdouble levels[CUV_DISTRICTS];
  gint n_levels = 0;

  for (gint i = 0; i < CUV_DISTRICTS; i++) {
    const CuvDistrictFit *district = &job->fit->districts[i];

    if (district->quiet >= CUV_DISTRICT_PROBES / 2)
      levels[n_levels++] = district->noise / (gdouble) district->quiet;
  }
  if (n_levels < CUV_DISTRICTS / 4)
    return;
  qsort (levels, n_levels, sizeof *levels, compare_doubles);

  gdouble change = levels[n_levels / 5] - self->noise;

  if (job->warming_up)
    self->noise += change;
  else
    self->noise +=
        change / (change > 0 ? NOISE_RISE_FRAMES : NOISE_FALL_FRAMES);
}

static void
watch_color (CuvConditions *self, const CuvFit *fit)
{
  gint colored = 0;

  for (gint i = 0; i < CUV_DISTRICTS; i++)
    colored += fit->districts[i].colored;
  self->is_colorless = colored < MOST_COLORED_SHARE * CUV_PROBES;
}

static void
count_shades (CuvConditions *self, const CuvFit *fit)
{
  for (gint shade = 0; shade < CUV_SHADES; shade++) {
    self->shaded[shade] -= self->shaded[shade] / SHADE_FRAMES;
    self->sheer[shade] -= self->sheer[shade] / SHADE_FRAMES;
    for (gint i = 0; i < CUV_DISTRICTS; i++) {
      self->shaded[shade] += fit->districts[i].shaded[shade];
      self->sheer[shade] += fit->districts[i].sheer[shade];
    }
  }
}

/* Light leaves the scene's edges where they are, and an object hides them. So
 * do darkness and a new view, but all at once: an object comes in from a side,
 * or leaves a part of the picture as it was. */
static void
watch_cover (CuvConditions *self, const CuvFit *fit)
{
  gdouble edges = 1, intact = 0, hidden = 0, clipped = 0;

  for (gint i = 0; i < CUV_DISTRICTS; i++) {
    edges += fit->districts[i].edges;
    intact += fit->districts[i].intact;
    hidden += fit->districts[i].hidden;
    clipped += fit->districts[i].clipped;
  }

  gboolean has_entered = self->hidden_share >= ENTERING_SHARE;
  gboolean leaves_a_part =
      intact >= INTACT_SHARE * edges && 2 * clipped < hidden;

  self->hidden_share = hidden / edges;
  /* Its leaving changes the picture as much as its coming. */
  if (cuv_conditions_is_hidden (self) && (has_entered || leaves_a_part))
    self->cover_hold = CUV_SCENE_MEMORY + 1;
  else
    self->cover_hold = MAX (self->cover_hold - 1, 0);
  self->cover_frames =
      self->hidden_share >= COVERED_SHARE ? self->cover_frames + 1 : 0;
}

void
cuv_conditions_update (CuvConditions *self, const CuvAdaptiveJob *job)
{
  watch_cover (self, job->fit);
  watch_color (self, job->fit);
  if (job->rates.frozen)
    return;
  measure_noise (self, job);
  count_shades (self, job->fit);
}

gint
cuv_conditions_get_noise_floor (const CuvConditions *self)
{
  return (gint) (self->noise * NOISE_MARGIN);
}

gboolean
cuv_conditions_is_colorless (const CuvConditions *self)
{
  return self->is_colorless;
}

static gboolean
is_sheer (const CuvConditions *self, gint shade)
{
  return self->sheer[shade] >=
      MAX (LEAST_SHEER_PROBES, LEAST_SHEER_SHARE * self->shaded[shade]);
}

/* Sunlight casts shadows as dark as dark clothes, but all of about one depth.
 * So a depth counts once the scene's edges have kept showing through it, and
 * through the next lighter one, as of a shadow's rim. */
gint
cuv_conditions_get_darkest_shadow (const CuvConditions *self, gint trusted)
{
  gint limit = trusted * trusted / 128;

  for (gint shade = limit >> CUV_SHADE_SHIFT;
       shade < MIN (trusted >> CUV_SHADE_SHIFT, CUV_SHADES - 1); shade++)
    if (is_sheer (self, shade) && is_sheer (self, shade + 1))
      return MAX (limit, (shade << CUV_SHADE_SHIFT) - SHADE_SPREAD);
  return trusted;
}

/* In a crowd, the mask ends mostly where somebody looks like the scene behind
 * him. That is an edge of the model, as a ghost's outline is. */
gint
cuv_conditions_get_crowding (const CuvConditions *self)
{
  return (gint) CLAMP ((self->hidden_share - CROWDED_SHARE) * 256, 0, 64);
}

gboolean
cuv_conditions_is_hidden (const CuvConditions *self)
{
  return self->hidden_share >= COVERING_SHARE;
}

gboolean
cuv_conditions_is_covered (const CuvConditions *self, gint patience)
{
  return self->cover_hold > 0 && self->cover_frames <= patience;
}
