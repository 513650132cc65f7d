// Lua files that the build has compiled, since parsing them would be most of a short run. A chunk
// is used only for the very text that it came from, so an edit needs no new build.
#ifndef GZ_CLI_CHUNKS_H
#define GZ_CLI_CHUNKS_H

#include <lua.h>

/// Has `require` use an archive that scripts/support/precompile.lua wrote, if there is one. The
/// table on top of the stack then gets `loadfile`, which does likewise for one path.
void gz_chunks_open(lua_State *L, const char *archive);

#endif
