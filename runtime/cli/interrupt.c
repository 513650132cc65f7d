// A signal sets a hook on the running coroutine, and the hook ends the program. It raises no
// error, because a script could catch one. Where no hook can run (a finalizer, a long call of
// Lua's own library), an alarm ends the program a moment later.
#include "interrupt.h"

#include <graze/core.h>

#include <lauxlib.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

#define CLEANUP "graze.on_interrupt"
#define GRACE_SECONDS 1
#define LONGEST_TIMEOUT 1e9

static const int caught_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
static _Atomic(lua_State *) running;
static volatile sig_atomic_t pending;

/// Dies of the signal itself, so that a shell loop around graze stops too.
static void die(int number) {
  if (number != SIGALRM) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    (void)signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    (void)raise(number);
  }
  _exit(GZ_EXIT_ERROR);
}

static void die_at_once(int number) {
  static const char message[] = "graze: timed out\n";
  if (number == SIGALRM && write(STDERR_FILENO, message, sizeof message - 1) < 0) {
    _exit(GZ_EXIT_ERROR);
  }
  die(number);
}

static const char *reason(int number) {
  if (number == SIGALRM) {
    return "timeout";
  }
  return number == SIGPIPE ? "pipe" : "signal";
}

static void finish(lua_State *L, lua_Debug *unused) {
  (void)unused;
  lua_sethook(L, NULL, 0, 0);
  if (!lua_checkstack(L, 2) || lua_getfield(L, LUA_REGISTRYINDEX, CLEANUP) != LUA_TFUNCTION) {
    die_at_once(pending);
  }
  lua_pushstring(L, reason(pending));
  if (lua_pcall(L, 1, 0, 0) != LUA_OK) {
    die_at_once(pending);
  }
  (void)fflush(NULL);
  die(pending);
}

/// lua_sethook is the one call of Lua's that a signal handler may make.
static void set_hook(lua_State *L) {
  lua_sethook(L, finish, LUA_MASKCALL | LUA_MASKCOUNT, 1);
}

static void on_signal(int number) {
  lua_State *L = running;
  if (pending && number == SIGALRM) {
    die_at_once(pending);
  }
  if (pending) {
    return;
  }
  if (!L) {
    die_at_once(number);
  }
  pending = number;
  graze_set_interrupted(true);
  set_hook(L);
  alarm(GRACE_SECONDS);
}

static void ignore_signal(int number) {
  (void)number;
}

/// Without SA_RESTART, so that a blocked read returns.
static void catch_signal(int number, void (*handler)(int)) {
  struct sigaction action = {.sa_handler = handler};
  sigfillset(&action.sa_mask);
  sigaction(number, &action, NULL);
}

static void switch_to(lua_State *L) {
  running = L;
  if (pending) {
    set_hook(L);
  }
}

/// Stands in for coroutine.resume or coroutine.close, its upvalue, to note which coroutine runs.
static int call_tracked(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTHREAD);
  lua_State *coroutine = lua_tothread(L, 1);
  lua_pushvalue(L, 1); // keeps it alive for as long as `running` points at it
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_rotate(L, 1, 2);
  switch_to(coroutine);
  int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
  switch_to(L);
  return status == LUA_OK ? lua_gettop(L) - 1 : lua_error(L);
}

/// Stands in for a function from coroutine.wrap. Upvalues: that function, and its coroutine.
static int call_wrapped(lua_State *L) {
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  switch_to(lua_tothread(L, lua_upvalueindex(2)));
  int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
  switch_to(L);
  return status == LUA_OK ? lua_gettop(L) : lua_error(L);
}

static int wrap_tracked(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_pushvalue(L, 1);
  lua_call(L, 1, 1);
  if (lua_getupvalue(L, -1, 1) && lua_isthread(L, -1)) {
    lua_pushcclosure(L, call_wrapped, 2);
    return 1;
  }
  lua_settop(L, 2);
  return 1;
}

static void track_coroutines(lua_State *L) {
  static const luaL_Reg stand_ins[] = {
      {"resume", call_tracked}, {"close", call_tracked}, {"wrap", wrap_tracked}};
  lua_getglobal(L, "coroutine");
  for (size_t i = 0; i < sizeof stand_ins / sizeof *stand_ins; i++) {
    lua_getfield(L, -1, stand_ins[i].name);
    lua_pushcclosure(L, stand_ins[i].func, 1);
    lua_setfield(L, -2, stand_ins[i].name);
  }
  lua_pop(L, 1);
}

static int set_timeout(lua_State *L) {
  double seconds = luaL_checknumber(L, 1);
  luaL_argcheck(L, seconds >= 0, 1, "must not be negative");
  seconds = seconds < LONGEST_TIMEOUT ? seconds : LONGEST_TIMEOUT;
  long long micros = seconds > 0 ? (long long)(seconds * 1e6) + 1 : 0;
  struct itimerval timer = {.it_value = {.tv_sec = micros / 1000000, .tv_usec = micros % 1000000}};
  if (!pending) {
    catch_signal(SIGALRM, on_signal);
    setitimer(ITIMER_REAL, &timer, NULL);
  }
  return 0;
}

static int on_interrupt(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_settop(L, 1);
  lua_setfield(L, LUA_REGISTRYINDEX, CLEANUP);
  return 0;
}

/// os.exit may close the state, after which no hook can be set.
static int exit_tracked(lua_State *L) {
  gz_interrupt_poll(L);
  if (lua_toboolean(L, 2)) {
    gz_interrupt_close();
  }
  return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

void gz_interrupt_open(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"set_timeout", set_timeout}, {"on_interrupt", on_interrupt}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
  track_coroutines(L);
  lua_getglobal(L, "os");
  lua_getfield(L, -1, "exit");
  lua_pushcclosure(L, exit_tracked, 1);
  lua_setfield(L, -2, "exit");
  lua_pop(L, 1);

  running = L;
  for (size_t i = 0; i < sizeof caught_signals / sizeof *caught_signals; i++) {
    // nohup and background jobs ignore some signals on purpose
    struct sigaction inherited;
    sigaction(caught_signals[i], NULL, &inherited);
    if (inherited.sa_handler != SIG_IGN || caught_signals[i] == SIGPIPE) {
      catch_signal(caught_signals[i], on_signal);
    }
  }
  catch_signal(SIGALRM, on_signal);
  catch_signal(SIGXFSZ,
               ignore_signal); // a file size limit then fails the write, as a full disk does
}

void gz_interrupt_poll(lua_State *L) {
  if (pending) {
    finish(L, NULL);
  }
}

void gz_interrupt_close(void) {
  running = NULL;
}
