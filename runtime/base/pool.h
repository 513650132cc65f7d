// The process's thread pool. Threads start when first needed, and sleep when idle.
#ifndef GZ_BASE_POOL_H
#define GZ_BASE_POOL_H

#include "base/status.h"

/// Does item `index`. No two calls that run at once have the same `worker`, which is below the
/// `threads` of gz_parallel_for and so can index scratch memory.
typedef graze_status gz_job(void *context, size_t index, int worker);

/// Runs items 0 to count - 1 on up to `threads` threads, the caller's among them as worker 0.
/// After a failure no new item starts, and the caller gets its status and message. Host threads
/// may call it at once, and each gets helpers. A call from within a job does every item itself.
graze_status gz_parallel_for(int threads, size_t count, gz_job *job, void *context);

#endif
