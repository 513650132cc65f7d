find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(graze_test_support STATIC ${support_sources})
target_include_directories(graze_test_support PUBLIC .)
target_compile_definitions(graze_test_support PUBLIC
  GRAZE_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
target_link_libraries(graze_test_support PUBLIC graze_static PkgConfig::CMOCKA)

# One program for each test_*.c.
file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  graze_runs_here(${source} wanted)
  if(wanted)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE graze_test_support)
    graze_add_test(${name})
  endif()
endforeach()

# Rigs are no part of libgraze.
if(TARGET test_rig)
  file(GLOB rig_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/model/*.c)
  target_sources(test_rig PRIVATE ${rig_sources})
endif()

# The example in the manual must print what the manual says.
set(manual_path ${PROJECT_SOURCE_DIR}/docs/c-interface.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual_path})
file(READ ${manual_path} manual)
string(REGEX MATCH "```c\n([^`]*)```\n\n```text\n([^`]*)```" blocks "${manual}")
set(manual_output "${CMAKE_MATCH_2}")
file(CONFIGURE OUTPUT manual_example.c CONTENT "${CMAKE_MATCH_1}" @ONLY)
add_executable(manual_example ${CMAKE_CURRENT_BINARY_DIR}/manual_example.c)
target_link_libraries(manual_example PRIVATE graze)
add_test(NAME manual_example COMMAND manual_example)
set_tests_properties(manual_example PROPERTIES PASS_REGULAR_EXPRESSION "^${manual_output}$")
