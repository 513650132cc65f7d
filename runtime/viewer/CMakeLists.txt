# The viewer is a module of its own, so that a headless run never loads SDL2 or OpenGL.
include(GNUInstallDirs)
pkg_check_modules(VIEWER IMPORTED_TARGET sdl2>=2.0.22 SDL2_ttf>=2.0.18 SDL2_image epoxy cglm)
if(NOT VIEWER_FOUND)
  message(STATUS "Leaving out the viewer, which needs SDL2, SDL2_ttf, SDL2_image, epoxy and cglm")
  return()
endif()

file(GLOB viewer_sources CONFIGURE_DEPENDS *.c ../lua/viewer/*.c)
graze_add_lua_module(viewer ${viewer_sources} ../base/memory.c)
target_link_libraries(graze_lua_viewer PRIVATE PkgConfig::VIEWER)
# Lua aligns a userdata for doubles only.
target_compile_definitions(graze_lua_viewer PRIVATE CGLM_ALL_UNALIGNED)
# The graphics driver's threads and exit handlers outlive the Lua state.
target_link_options(graze_lua_viewer PRIVATE "LINKER:-z,nodelete")
