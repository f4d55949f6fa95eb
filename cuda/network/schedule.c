/* Decides when each layer runs, and where its tensors lie. */
#include "network/layers.h"

static gboolean
is_read_by_a_layer (const CuvNetwork *self, const CuvLayer *source)
{
  for (guint i = 0; i < self->layers->len; i++) {
    const CuvLayer *layer = self->layers->pdata[i];

    for (gint t = 0; t < 2; t++) {
      if (layer->terms[t].tensor && layer->terms[t].tensor->layer == source)
        return TRUE;
    }
  }
  return FALSE;
}

static gboolean
can_join (const CuvNetwork *self, const CuvTensor *to, const CuvTensor *from)
{
  const CuvLayer *a = to->layer, *b = from->layer;

  for (gint t = 0; t < 2; t++) {
    if (a->terms[t].tensor != b->terms[t].tensor ||
        a->terms[t].shift != b->terms[t].shift)
      return FALSE;
  }
  return a != b && to == &a->full && from == &b->full &&
      a->point_floor == b->point_floor && a->depth_floor == b->depth_floor &&
      to->n_channels + from->n_channels <= CUV_GROUP &&
      !is_read_by_a_layer (self, a);
}

static void
copy_channel (CuvGroupWeights *to, gint k, const CuvGroupWeights *from, gint j)
{
  to->point_bias[k] = from->point_bias[j];
  to->depth_bias[k] = from->depth_bias[j];
  for (gint input = 0; input < CUV_MAX_CHANNELS; input++)
    to->point[input][k] = from->point[input][j];
  for (gint tap = 0; tap < 9; tap++)
    to->depth[tap / 3][tap % 3][k] = from->depth[tap / 3][tap % 3][j];
}

/* The four outputs of a head have 16 channels, so where they read the same
 * tensor, one group does the work of four. */
static void
join_head (const CuvNetwork *self, CuvOutput *outputs)
{
  for (gint i = 1; i < CUV_N_OUTPUTS; i++) {
    for (gint j = 0; j < i; j++) {
      CuvTensor *to = outputs[j].tensor, *from = outputs[i].tensor;

      if (!can_join (self, to, from))
        continue;
      outputs[i] = (CuvOutput){ to, to->n_channels };
      for (gint k = 0; k < from->n_channels; k++)
        copy_channel (
            to->layer->weights, to->n_channels++, from->layer->weights, k);
      break;
    }
  }
}

static void
need (CuvTensor *tensor, guint step)
{
  tensor->last_step = MAX (tensor->last_step, step);
  tensor->layer->step = MIN (tensor->layer->step, step - 1);
}

static gint
compare_steps (gconstpointer a, gconstpointer b)
{
  return (gint) (*(CuvLayer *const *) a)->step -
      (gint) (*(CuvLayer *const *) b)->step;
}

/* Each layer runs as late as it can, which puts the heads into one step. */
static void
choose_steps (CuvNetwork *self)
{
  const guint end = self->layers->len;

  for (guint i = 0; i < end; i++)
    ((CuvLayer *) self->layers->pdata[i])->step = end;
  for (gint head = 0; head < CUV_N_HEADS; head++) {
    for (gint kind = 0; kind < CUV_N_OUTPUTS; kind++)
      need (self->outputs[head][kind].tensor, end);
  }
  for (guint i = end; i-- > 0;) {
    CuvLayer *layer = self->layers->pdata[i];

    if (layer->step == end) {
      g_ptr_array_remove_index (self->layers, i);
      continue;
    }
    for (gint t = 0; t < 2 && layer->terms[t].tensor; t++)
      need (layer->terms[t].tensor, layer->step);
  }
  g_ptr_array_sort (self->layers, compare_steps);
}

static gsize
size_of (const CuvTensor *tensor)
{
  return (gsize) CUV_ROUND_UP (tensor->n_channels, CUV_GROUP)
      << 2 * (CUV_LAST_LEVEL - tensor->level);
}

/* Takes the first gap among the tensors that are still needed. @placed is
 * sorted by offset. */
static void
place (CuvNetwork *self, GPtrArray *placed, CuvTensor *tensor)
{
  guint index = 0;

  for (guint i = placed->len; i-- > 0;) {
    if (((CuvTensor *) placed->pdata[i])->last_step < tensor->layer->step)
      g_ptr_array_remove_index (placed, i);
  }
  for (; index < placed->len; index++) {
    const CuvTensor *other = placed->pdata[index];

    if (tensor->offset + size_of (tensor) <= other->offset)
      break;
    tensor->offset = other->offset + size_of (other);
  }
  g_ptr_array_insert (placed, (gint) index, tensor);
  self->working_size =
      MAX (self->working_size, tensor->offset + size_of (tensor));
}

void
cuv_network_schedule (CuvNetwork *self)
{
  g_autoptr (GPtrArray) placed = g_ptr_array_new ();

  for (gint head = 0; head < CUV_N_HEADS; head++)
    join_head (self, self->outputs[head]);
  choose_steps (self);
  for (guint i = 0; i < self->layers->len; i++) {
    CuvLayer *layer = self->layers->pdata[i];

    if (layer->full.last_step)
      place (self, placed, &layer->full);
    if (layer->pooled.last_step)
      place (self, placed, &layer->pooled);
  }
}
