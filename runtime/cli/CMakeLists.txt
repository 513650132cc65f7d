include(GNUInstallDirs)

add_executable(graze_program main.c chunks.c interrupt.c state.c)
target_link_libraries(graze_program PRIVATE graze PkgConfig::LUA)
set_target_properties(graze_program PROPERTIES
  OUTPUT_NAME graze RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(graze_program graze_lua_modules)

# An installed program finds its package relative to itself, so a prefix can be moved.
file(RELATIVE_PATH scripts_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${GRAZE_FULL_LUA_DIR})
file(RELATIVE_PATH modules_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${GRAZE_FULL_LUA_MODULE_DIR})
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(graze_program PRIVATE
  GZ_INSTALLED_SCRIPTS="${scripts_from_bin}" GZ_INSTALLED_MODULES="${modules_from_bin}")
set_target_properties(graze_program PROPERTIES INSTALL_RPATH "$ORIGIN/${lib_from_bin}")
install(TARGETS graze_program)

# The package starts sooner from compiled chunks. It also runs without them.
if(NOT CMAKE_CROSSCOMPILING AND NOT GRAZE_SANITIZE AND LUA_VERSION MATCHES "^5\\.4")
  file(GLOB_RECURSE package_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scripts/graze/*.lua)
  list(FILTER package_files EXCLUDE REGEX "\\.d\\.lua$")
  set(chunks ${PROJECT_BINARY_DIR}/graze-lib/graze/chunks)
  set(precompile ${PROJECT_SOURCE_DIR}/scripts/support/precompile.lua)
  add_custom_command(OUTPUT ${chunks} DEPENDS graze_program ${precompile} ${package_files}
                     COMMAND graze_program lua ${precompile} ${chunks} ${package_files} VERBATIM)
  add_custom_target(graze_chunks ALL DEPENDS ${chunks})
  install(FILES ${chunks} DESTINATION ${GRAZE_LUA_MODULE_DIR}/graze)
endif()
