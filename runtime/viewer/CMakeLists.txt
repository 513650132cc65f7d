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
pkg_check_modules(XLIB IMPORTED_TARGET x11) # it comes with an SDL2 that has the X11 driver
if(XLIB_FOUND)
  target_link_libraries(graze_lua_viewer PRIVATE PkgConfig::XLIB)
endif()
# Lua aligns a userdata for doubles only.
target_compile_definitions(graze_lua_viewer PRIVATE CGLM_ALL_UNALIGNED)
