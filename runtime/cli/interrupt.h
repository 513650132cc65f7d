/// Ends the program on Ctrl-C, a closed pipe or a timeout, whatever Lua or libgraze is doing.
#ifndef GZ_CLI_INTERRUPT_H
#define GZ_CLI_INTERRUPT_H

#include <lua.h>

#define GZ_EXIT_ERROR 2

/// Catches the signals, and adds `set_timeout` and `on_interrupt` to the table on top of the stack.
void gz_interrupt_open(lua_State *L);

/// Ends the program if a signal came that Lua has not yet met.
void gz_interrupt_poll(lua_State *L);

/// From now on a signal ends the program at once. Call it before closing the Lua state.
void gz_interrupt_close(void);

#endif
