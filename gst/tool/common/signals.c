/* Notes a signal, for the readers to see. */
#include "common/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_int stop_signal;

static void
on_signal (int number)
{
  stop_signal = number;
}

void
cuv_readers_stop_on_signals (void)
{
  static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
  struct sigaction action = { .sa_handler = on_signal,
    .sa_flags = SA_RESETHAND | SA_RESTART };
  struct sigaction before;

  /* A file that reaches its limit is then an error like a full disk. */
  (void) signal (SIGXFSZ, SIG_IGN);
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++) {
    /* As under nohup. */
    if (sigaction (numbers[i], NULL, &before) == 0 &&
        before.sa_handler != SIG_IGN)
      sigaction (numbers[i], &action, NULL);
  }
}

gint
cuv_readers_get_signal (void)
{
  return stop_signal;
}

int
cuv_readers_finish (int status)
{
  if (stop_signal && status != EXIT_SUCCESS)
    (void) raise (stop_signal);
  return status;
}
