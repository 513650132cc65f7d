#include "base/pool.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/cpu.h"

// Waking a sleeper costs tens of microseconds, so a thread polls for about that long first.
static const double SPIN_SECONDS = 60e-6;

/// One call of gz_parallel_for.
typedef struct batch {
  gz_job *job;
  void *context;
  size_t count;
  atomic_size_t next_item;
  atomic_int status;
  char message[512];
  int seats, seats_taken; ///< for pool threads; guarded by the pool's lock
  atomic_int helping;     ///< pool threads at work on it; changes under the lock
  struct batch *next;
} batch;

static struct {
  pthread_mutex_t lock;
  pthread_cond_t posted, finished;
  atomic_uint posts;  ///< changes under the lock, and is polled without it
  batch *open;        ///< a list, with one batch for each host thread that is in a call
  int started, seats; ///< threads; and seats in all the open batches
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .posted = PTHREAD_COND_INITIALIZER,
          .finished = PTHREAD_COND_INITIALIZER};

static _Thread_local bool in_batch;

static void work(batch *items, int worker) {
  while (atomic_load_explicit(&items->status, memory_order_relaxed) == GRAZE_OK) {
    size_t index = atomic_fetch_add_explicit(&items->next_item, 1, memory_order_relaxed);
    if (index >= items->count) {
      return;
    }
    graze_status status = items->job(items->context, index, worker);
    int none = GRAZE_OK;
    if (status != GRAZE_OK && atomic_compare_exchange_strong(&items->status, &none, (int)status)) {
      snprintf(items->message, sizeof items->message, "%s", graze_last_error());
    }
  }
}

static batch *batch_with_free_seat(void) {
  batch *items = pool.open;
  while (items && items->seats_taken == items->seats) {
    items = items->next;
  }
  return items;
}

static void *serve(void *unused) {
  (void)unused;
  in_batch = true;
  for (;;) {
    pthread_mutex_lock(&pool.lock);
    batch *items;
    while (!(items = batch_with_free_seat())) {
      pthread_cond_wait(&pool.posted, &pool.lock);
    }
    int worker = ++items->seats_taken;
    atomic_fetch_add(&items->helping, 1);
    pthread_mutex_unlock(&pool.lock);
    work(items, worker);
    pthread_mutex_lock(&pool.lock);
    items->seats_taken = items->seats; // no item is left for a latecomer
    atomic_fetch_sub(&items->helping, 1);
    pthread_cond_broadcast(&pool.finished);
    unsigned seen = atomic_load(&pool.posts);
    double deadline = batch_with_free_seat() ? 0 : gz_seconds() + SPIN_SECONDS;
    pthread_mutex_unlock(&pool.lock);
    while (atomic_load(&pool.posts) == seen && gz_seconds() < deadline) {
    }
  }
  return NULL;
}

// A forked child has none of its parent's threads, and the lock may have been held.
static void forget_threads(void) {
  pool.started = pool.seats = 0;
  pool.open = NULL;
  pthread_mutex_init(&pool.lock, NULL);
  pthread_cond_init(&pool.posted, NULL);
  pthread_cond_init(&pool.finished, NULL);
}

static void watch_for_forks(void) {
  pthread_atfork(NULL, NULL, forget_threads);
}

// A thread that can't be started only makes the work slower.
static void start_threads(int wanted) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_for_forks);
  // Signals belong to the host program's threads.
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  pthread_t thread;
  while (pool.started < wanted && pthread_create(&thread, NULL, serve, NULL) == 0) {
    pthread_detach(thread);
    pool.started++;
  }
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static void post(batch *items) {
  pthread_mutex_lock(&pool.lock);
  items->next = pool.open;
  pool.open = items;
  pool.seats += items->seats;
  if (pool.started < pool.seats) {
    start_threads(pool.seats < GRAZE_MAX_THREADS ? pool.seats : GRAZE_MAX_THREADS);
  }
  atomic_fetch_add(&pool.posts, 1);
  pthread_mutex_unlock(&pool.lock);
  pthread_cond_broadcast(&pool.posted);
}

// Waits only for the threads that joined: one that is slow to wake delays nobody.
static void close_and_wait(batch *items) {
  double deadline = gz_seconds() + SPIN_SECONDS;
  while (atomic_load(&items->helping) > 0 && gz_seconds() < deadline) {
  }
  pthread_mutex_lock(&pool.lock);
  batch **link = &pool.open;
  while (*link != items) {
    link = &(*link)->next;
  }
  *link = items->next;
  pool.seats -= items->seats;
  while (atomic_load(&items->helping) > 0) {
    pthread_cond_wait(&pool.finished, &pool.lock);
  }
  pthread_mutex_unlock(&pool.lock);
}

graze_status gz_parallel_for(int threads, size_t count, gz_job *job, void *context) {
  if (threads <= 1 || count <= 1 || in_batch) {
    for (size_t index = 0; index < count; index++) {
      GZ_TRY(job(context, index, 0));
    }
    return GRAZE_OK;
  }
  int seats = (count < (size_t)threads ? (int)count : threads) - 1;
  batch items = {.job = job, .context = context, .count = count, .seats = seats};
  post(&items);
  in_batch = true;
  work(&items, 0);
  in_batch = false;
  close_and_wait(&items);
  graze_status status = (graze_status)atomic_load(&items.status);
  return status == GRAZE_OK ? GRAZE_OK : graze_fail(status, "%s", items.message);
}
