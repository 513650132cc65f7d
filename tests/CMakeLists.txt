option(GRAZE_ORACLE "Build the test that compares graze with CGAL" OFF)

# The thread sanitizer is slow and sees only races, so it gets the test files that speak of threads.
function(graze_runs_here source result)
  file(STRINGS ${source} mentions REGEX "[Tt]hread")
  if(GRAZE_SANITIZE STREQUAL "thread" AND NOT mentions)
    set(${result} FALSE PARENT_SCOPE)
  else()
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Runs a C test program on both vector paths. They come from one source, so a sanitizer takes only
# the CPU's own; the specs that compare the two paths' logs put the other under it too.
function(graze_add_test name)
  add_test(NAME ${name} COMMAND ${name})
  if(NOT GRAZE_SANITIZE)
    add_test(NAME ${name}_baseline COMMAND ${name})
    set_tests_properties(${name}_baseline PROPERTIES ENVIRONMENT GRAZE_SIMD=baseline LABELS baseline)
  endif()
endfunction()

add_subdirectory(c)
add_subdirectory(spec)
if(GRAZE_ORACLE)
  add_subdirectory(oracle)
endif()
add_subdirectory(reference)
if(NOT GRAZE_SANITIZE STREQUAL "thread")
  add_subdirectory(fuzz)
endif()
