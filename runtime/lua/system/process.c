// Worker processes. Each leads a process group, so that what it started ends with it.
#include "lua/system/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROCESS "graze.process"
#define LONGEST_WAIT_MS 50
/// What a pipe holds on Linux.
#define READ_SIZE (1 << 16)

typedef struct process {
  pid_t id;    ///< 0 once it has been reaped
  pid_t owner; ///< a later worker inherits this record, and must leave the process alone
  int output;  ///< -1 once it is at its end
} process;

static void close_output(process *worker) {
  if (worker->output >= 0) {
    close(worker->output);
    worker->output = -1;
  }
}

/// Kills the group first: until its leader is reaped, no other process can take its id.
static void reap(process *worker) {
  if (worker->id > 0 && worker->owner == getpid()) {
    kill(-worker->id, SIGKILL);
    while (waitpid(worker->id, NULL, 0) < 0 && errno == EINTR) {
    }
  }
  worker->id = 0;
}

static int process_close(lua_State *L) {
  process *worker = luaL_checkudata(L, 1, PROCESS);
  reap(worker);
  close_output(worker);
  return 0;
}

/// Some of what it has written, or nil if there is nothing now.
static int process_read(lua_State *L) {
  process *worker = luaL_checkudata(L, 1, PROCESS);
  char block[READ_SIZE];
  ssize_t length = worker->output >= 0 ? read(worker->output, block, sizeof block) : 0;
  if (length == 0) {
    close_output(worker);
  }
  if (length <= 0) {
    return 0;
  }
  lua_pushlstring(L, block, (size_t)length);
  return 1;
}

/// Nothing while it runs. Then, once, its exit status, or the name of the signal that ended it.
static int process_ending(lua_State *L) {
  process *worker = luaL_checkudata(L, 1, PROCESS);
  siginfo_t info = {0};
  if (waitid(P_PID, (id_t)worker->id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || !info.si_pid) {
    return 0;
  }
  reap(worker);
  if (info.si_code == CLD_EXITED) {
    lua_pushinteger(L, info.si_status);
  } else {
    lua_pushfstring(L, "signal %d, %s", info.si_status, strsignal(info.si_status));
  }
  return 1;
}

static int process_signal(lua_State *L) {
  static const char *const names[] = {"alarm", "kill", NULL};
  const process *worker = luaL_checkudata(L, 1, PROCESS);
  int number = luaL_checkoption(L, 2, NULL, names) == 0 ? SIGALRM : SIGKILL;
  if (worker->id > 0) {
    kill(-worker->id, number);
  }
  return 0;
}

static int close_stream(lua_State *L) {
  const luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
  return luaL_fileresult(L, fclose(stream->f) == 0, NULL);
}

/// Pushes a file of the pipe's own, which still works if a script closes or replaces io.stdout.
static void become_worker(lua_State *L, pid_t parent, int pipe) {
  luaL_Stream *stream = lua_newuserdatauv(L, sizeof *stream, 0);
  *stream = (luaL_Stream){.f = fdopen(pipe, "wb"), .closef = close_stream};
  luaL_setmetatable(L, LUA_FILEHANDLE);
  if (!stream->f || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent ||
      !freopen("/dev/null", "r", stdin) || dup2(pipe, STDOUT_FILENO) < 0 ||
      dup2(pipe, STDERR_FILENO) < 0) {
    _exit(1);
  }
}

/// Returns the worker in the parent; in the worker, false and a file that the parent reads.
/// The caller must have started no threads.
static int fork_worker(lua_State *L) {
  process *worker = gz_lua_new_object(L, PROCESS, sizeof *worker, 0);
  *worker = (process){.owner = getpid(), .output = -1};
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    return luaL_fileresult(L, false, NULL);
  }
  (void)signal(SIGCHLD, SIG_DFL); // an inherited SIG_IGN would discard exit statuses
  (void)fflush(NULL);
  pid_t id = fork();
  int error = errno;
  if (id >= 0) {
    setpgid(id, 0); // on both sides, so that neither goes on without it
  }
  if (id == 0) {
    close(ends[0]);
    lua_pushboolean(L, false);
    become_worker(L, worker->owner, ends[1]);
    return 2;
  }
  close(ends[1]);
  worker->output = ends[0];
  if (id < 0) {
    close_output(worker);
    errno = error;
    return luaL_fileresult(L, false, NULL);
  }
  worker->id = id;
  fcntl(worker->output, F_SETFL, O_NONBLOCK);
  return 1;
}

/// Waits until one of a list of workers has written, but only briefly: a worker's end need not
/// close its pipe, which its own children may hold.
static int wait_for_workers(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  size_t count = lua_rawlen(L, 1);
  struct pollfd *watched = lua_newuserdatauv(L, count * sizeof *watched, 0);
  int milliseconds = LONGEST_WAIT_MS;
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(L, 1, (lua_Integer)i + 1);
    const process *worker = luaL_checkudata(L, -1, PROCESS);
    watched[i] = (struct pollfd){.fd = worker->output, .events = POLLIN};
    milliseconds = worker->output < 0 ? 1 : milliseconds;
    lua_pop(L, 1);
  }
  poll(watched, count, milliseconds);
  return 0;
}

void gz_lua_open_process(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"fork_worker", fork_worker}, {"wait_for_workers", wait_for_workers}, {NULL, NULL}};
  static const luaL_Reg methods[] = {{"read", process_read},
                                     {"ending", process_ending},
                                     {"signal", process_signal},
                                     {"close", process_close},
                                     {NULL, NULL}};
  static const gz_lua_class class = {PROCESS, methods, .release = process_close};
  gz_lua_define_class(L, &class);
  luaL_setfuncs(L, functions, 0);
}
