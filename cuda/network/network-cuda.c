/* Launches the network's kernels. */
#include "network/network-kernels.h"
#include "network/network-ops.h"

static void
run_layers (CuvBackend *backend, const CuvLayerJobs *jobs, const CuvStem *stem)
{
  NetworkLayerArgs args = { .jobs = *jobs };
  CuvGrid grid = { .threads = { NETWORK_THREADS } };
  gboolean has_sum = FALSE;

  for (gint i = 0; i < jobs->n_items; i++) {
    const CuvLayerJob *job = &jobs->items[i];

    grid.blocks[0] += CUV_DIV_UP (job->width, NETWORK_TILE_WIDTH) *
        CUV_DIV_UP (job->height, NETWORK_TILE_HEIGHT) * job->n_groups;
    args.end_block[i] = grid.blocks[0];
    has_sum |= job->terms[1].tensor != NULL;
  }
  if (stem) {
    grid.shared_bytes = jobs->items[0].n_input_groups * sizeof *stem->weights;
    network_first_layer (backend, grid, &(NetworkStemArgs){ args, *stem });
  } else if (has_sum) {
    network_sum_layer (backend, grid, &args);
  } else {
    network_layer (backend, grid, &args);
  }
}

static void
select_cells (CuvBackend *backend, const CuvSelection *selection)
{
  guint n_cells = 0;

  for (gint i = 0; i < selection->n_heads; i++)
    n_cells += selection->heads[i].n_cells;
  network_select (backend,
      (CuvGrid){ .blocks = { CUV_DIV_UP (n_cells, NETWORK_SELECT_THREADS) },
          .threads = { NETWORK_SELECT_THREADS } },
      selection);
}

const CuvNetworkOps cuv_network_cuda_ops = {
  .lanes = NETWORK_LANES,
  .run_layers = run_layers,
  .select = select_cells,
};
