#include "watch/backlog.h"

#define BEHIND (3 * GST_SECOND)
/* Far enough below BEHIND that dropping frames does not pass for catching up.
 */
#define CAUGHT_UP GST_SECOND
#define TIME_TO_CATCH_UP (10 * G_TIME_SPAN_SECOND)

gboolean
cuv_backlog_must_drop (
    CuvBacklog *backlog, gint64 now, GstClockTime duration, guint size)
{
  if (duration <= CAUGHT_UP)
    backlog->deadline = 0;
  if (duration > BEHIND && backlog->deadline == 0)
    backlog->deadline = now + TIME_TO_CATCH_UP;

  /* A frame for each second too many: dropping them all would miss events. */
  gboolean thins = now > backlog->deadline &&
      duration > BEHIND + (GstClockTime) backlog->n_dropped * GST_SECOND;
  gboolean drops =
      thins || (duration > BEHIND && size > CUV_MAX_BACKLOG_SIZE / 2);

  backlog->n_dropped = drops ? backlog->n_dropped + 1 : 0;
  return drops;
}
