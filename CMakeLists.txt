cmake_minimum_required(VERSION 3.22)
project(graze VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "An exact, Lua-scriptable collision sandbox")

option(GRAZE_TESTS "Build the tests" OFF)
option(GRAZE_BENCH "Build the benchmark, which needs FCL, Embree and CGAL" OFF)
option(GRAZE_WERROR "Treat compiler warnings as errors" OFF)
set(GRAZE_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# A fused multiply-add rounds differently, and logs must be the same bytes on every CPU.
add_compile_options(-ffp-contract=off -fno-math-errno)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # GCC would clear a small struct with `rep stos`, which takes longer to start than memset to run.
  add_compile_options("$<$<AND:$<COMPILE_LANGUAGE:C>,$<CONFIG:Release>>:-mstringop-strategy=libcall>")
endif()
add_compile_definitions(_GNU_SOURCE)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wvla;-Wformat=2>"
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes;-Wno-psabi>")
if(GRAZE_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Werror>")
endif()
if(GRAZE_SANITIZE)
  add_compile_options(-fsanitize=${GRAZE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${GRAZE_SANITIZE})
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)
add_subdirectory(runtime)
add_subdirectory(packaging)

if(GRAZE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(GRAZE_BENCH)
  add_subdirectory(tests/bench)
endif()
