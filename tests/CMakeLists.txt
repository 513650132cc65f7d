option(GRAZE_ORACLE "Build the test that compares graze with CGAL" OFF)

# A test file has the label "threads" if one of its lines is the comment "label: threads". The thread
# sanitizer is slow and sees only races, so it takes those alone.
function(graze_runs_here source result)
  file(STRINGS ${source} labelled REGEX "^(//|--) label: threads$")
  if(GRAZE_SANITIZE STREQUAL "thread" AND NOT labelled)
    set(${result} FALSE PARENT_SCOPE)
  else()
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Runs a C test program on both vector paths. They come from one source, so a sanitizer takes only
# the CPU's own; the specs that compare the two paths' logs put the other under it too.
# A sanitizer finds what it can in the first rounds of a property test, and plays only those.
function(graze_add_test name)
  add_test(NAME ${name} COMMAND ${name})
  if(GRAZE_SANITIZE STREQUAL "thread")
    set_tests_properties(${name} PROPERTIES ENVIRONMENT GRAZE_TEST_SHARE=0.1)
  elseif(GRAZE_SANITIZE)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT GRAZE_TEST_SHARE=0.25)
  elseif(NOT name STREQUAL "test_world_memory") # both paths allocate alike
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
