#include "base/pool.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/cpu.h"

// Waking a sleeper costs tens of microseconds, so a thread polls for about that long first.
static const double SPIN_SECONDS = 60e-6;

typedef struct batch {
  gz_job *job;
  void *context;
  size_t count;
  atomic_size_t next;
  atomic_int status;
  char message[512];
} batch;

static struct {
  atomic_bool in_use;
  int started; // guarded by in_use
  pthread_mutex_t lock;
  pthread_cond_t posted, finished;
  atomic_uint posts;  // these two change under the lock, and are polled without it
  atomic_int helping; // threads inside the open batch
  batch *open;
  int seats, seats_taken;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .posted = PTHREAD_COND_INITIALIZER,
          .finished = PTHREAD_COND_INITIALIZER};

static void work(batch *items, int worker) {
  while (atomic_load_explicit(&items->status, memory_order_relaxed) == GRAZE_OK) {
    size_t index = atomic_fetch_add_explicit(&items->next, 1, memory_order_relaxed);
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

static void *serve(void *unused) {
  (void)unused;
  unsigned seen = 0;
  for (;;) {
    double deadline = gz_seconds() + SPIN_SECONDS;
    while (atomic_load(&pool.posts) == seen && gz_seconds() < deadline) {
    }
    pthread_mutex_lock(&pool.lock);
    while (atomic_load(&pool.posts) == seen) {
      pthread_cond_wait(&pool.posted, &pool.lock);
    }
    seen = atomic_load(&pool.posts);
    batch *items = pool.seats_taken < pool.seats ? pool.open : NULL;
    if (items) {
      int worker = ++pool.seats_taken;
      atomic_fetch_add(&pool.helping, 1);
      pthread_mutex_unlock(&pool.lock);
      work(items, worker);
      pthread_mutex_lock(&pool.lock);
      atomic_fetch_sub(&pool.helping, 1);
      pthread_cond_signal(&pool.finished);
    }
    pthread_mutex_unlock(&pool.lock);
  }
  return NULL;
}

// A forked child has none of its parent's threads, and the lock may have been held.
static void forget_threads(void) {
  pool.started = 0;
  pool.open = NULL;
  atomic_store(&pool.helping, 0);
  atomic_store(&pool.in_use, false);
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

static void post(batch *items, int seats) {
  pthread_mutex_lock(&pool.lock);
  pool.open = items;
  pool.seats = seats;
  pool.seats_taken = 0;
  atomic_fetch_add(&pool.posts, 1);
  pthread_mutex_unlock(&pool.lock);
  pthread_cond_broadcast(&pool.posted);
}

// Waits only for the threads that joined: one that is slow to wake delays nobody.
static void close_and_wait(void) {
  double deadline = gz_seconds() + SPIN_SECONDS;
  while (atomic_load(&pool.helping) > 0 && gz_seconds() < deadline) {
  }
  pthread_mutex_lock(&pool.lock);
  pool.open = NULL;
  while (atomic_load(&pool.helping) > 0) {
    pthread_cond_wait(&pool.finished, &pool.lock);
  }
  pthread_mutex_unlock(&pool.lock);
}

graze_status gz_parallel_for(int threads, size_t count, gz_job *job, void *context) {
  if (threads <= 1 || count <= 1 || atomic_exchange(&pool.in_use, true)) {
    for (size_t index = 0; index < count; index++) {
      GZ_TRY(job(context, index, 0));
    }
    return GRAZE_OK;
  }
  int seats = (count < (size_t)threads ? (int)count : threads) - 1;
  if (pool.started < seats) {
    start_threads(seats);
  }
  batch items = {.job = job, .context = context, .count = count};
  post(&items, seats);
  work(&items, 0);
  close_and_wait();
  atomic_store(&pool.in_use, false);
  graze_status status = (graze_status)atomic_load(&items.status);
  return status == GRAZE_OK ? GRAZE_OK : graze_fail(status, "%s", items.message);
}
