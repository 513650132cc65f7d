# Each spec file runs inside the graze program, so that in a sanitized build it is sanitized too.
set(environment)
set(busted_flags --output=TAP)
if(GRAZE_SANITIZE)
  list(APPEND busted_flags --exclude-tags=unsanitized)
  if(GRAZE_SANITIZE STREQUAL "thread")
    # It holds a signal back until the next call of libc, which an endless loop never makes.
    list(APPEND busted_flags --exclude-tags=endless)
  endif()
  # Stock Lua can load a sanitized module only with the sanitizer's runtime in LD_PRELOAD.
  string(SUBSTRING ${GRAZE_SANITIZE} 0 1 initial)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${initial}san.so
                  OUTPUT_VARIABLE sanitizer_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND environment GRAZE_SANITIZER=${sanitizer_runtime})
endif()

file(GLOB_RECURSE specs CONFIGURE_DEPENDS *_spec.lua)
foreach(spec ${specs})
  get_filename_component(name ${spec} NAME_WE)
  graze_runs_here(${spec} wanted)
  if(wanted)
    add_test(NAME ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
             COMMAND graze_program lua tests/spec/support/busted.lua ${busted_flags} ${spec})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
  endif()
endforeach()

if(TARGET graze_lua_viewer)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(PNG_READER REQUIRED IMPORTED_TARGET SDL2_image)
  add_executable(png_to_ppm support/png_to_ppm.c)
  target_link_libraries(png_to_ppm PRIVATE PkgConfig::PNG_READER)
endif()
