include(GNUInstallDirs)
pkg_search_module(LUA REQUIRED IMPORTED_TARGET GLOBAL lua5.4 lua-5.4 lua54 lua>=5.4)

set(GRAZE_LUA_DIR ${CMAKE_INSTALL_DATADIR}/lua/5.4 CACHE STRING "Where Lua files are installed")
set(GRAZE_LUA_MODULE_DIR ${CMAKE_INSTALL_LIBDIR}/lua/5.4 CACHE STRING
    "Where Lua's C modules are installed")
foreach(folder LUA_DIR LUA_MODULE_DIR)
  cmake_path(ABSOLUTE_PATH GRAZE_${folder} BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
             OUTPUT_VARIABLE absolute)
  set(GRAZE_FULL_${folder} ${absolute} CACHE INTERNAL "")
endforeach()

# What all modules share. It keeps its state in Lua's registry, so each may have its own copy.
# Lua itself is not linked: the program that loads a module provides it.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(graze_lua_support STATIC ${support_sources})
target_include_directories(graze_lua_support PUBLIC ..)
target_include_directories(graze_lua_support SYSTEM PUBLIC ${LUA_INCLUDE_DIRS})
target_link_libraries(graze_lua_support PUBLIC graze m)

add_custom_target(graze_lua_modules)

# Builds `require "graze.NAME"` as the target graze_lua_NAME, from the sources that follow.
function(graze_add_lua_module name)
  add_library(graze_lua_${name} MODULE ${ARGN})
  target_link_libraries(graze_lua_${name} PRIVATE graze_lua_support)
  # A finalizer, or a graphics driver's thread, may run a module's code after Lua has closed.
  target_link_options(graze_lua_${name} PRIVATE "LINKER:-z,nodelete")
  file(RELATIVE_PATH lib_from_module ${GRAZE_FULL_LUA_MODULE_DIR}/graze
       ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(graze_lua_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/graze-lib/graze
    INSTALL_RPATH "$ORIGIN/${lib_from_module}")
  add_dependencies(graze_lua_modules graze_lua_${name})
  install(TARGETS graze_lua_${name} LIBRARY DESTINATION ${GRAZE_LUA_MODULE_DIR}/graze)
endfunction()

file(GLOB core_sources CONFIGURE_DEPENDS *.c)
graze_add_lua_module(core ${core_sources})
file(GLOB system_sources CONFIGURE_DEPENDS system/*.c)
# These are private to libgraze, so they are built again.
graze_add_lua_module(system ${system_sources} ../base/text.c ../base/number.c
                     ../base/number_text.c)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/graze-lib)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scripts ${PROJECT_BINARY_DIR}/graze-lib/scripts SYMBOLIC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/scripts/graze DESTINATION ${GRAZE_LUA_DIR})
