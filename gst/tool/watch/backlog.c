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
  if (duration <= BEHIND)
    return FALSE;
  if (backlog->deadline == 0)
    backlog->deadline = now + TIME_TO_CATCH_UP;
  return now > backlog->deadline || size > CUV_MAX_BACKLOG_SIZE / 2;
}
