find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmp)

set(engine_sources)
foreach(layer base geometry mesh grid motion deform tree query contact world robot)
  file(GLOB_RECURSE layer_sources CONFIGURE_DEPENDS ${layer}/*.c)
  list(APPEND engine_sources ${layer_sources})
endforeach()

add_library(graze_internals INTERFACE)
target_include_directories(graze_internals INTERFACE ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(graze_internals INTERFACE PkgConfig::GMP Threads::Threads m)

add_library(graze_objects OBJECT ${engine_sources})
target_link_libraries(graze_objects PRIVATE graze_internals)
set(engine_objects $<TARGET_OBJECTS:graze_objects>)

# Each *_kernel.c is compiled a second time for AVX2; base/cpu.h chooses at run time.
set(kernel_sources ${engine_sources})
list(FILTER kernel_sources INCLUDE REGEX "_kernel\\.c$")
if(GRAZE_SANITIZE MATCHES "address")
  # Guarding the scope of every inlined vector makes one kernel take over a minute to compile.
  set_source_files_properties(${kernel_sources} PROPERTIES
    COMPILE_OPTIONS -fno-sanitize-address-use-after-scope)
endif()
# The two paths share their source, and so their races.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT GRAZE_SANITIZE STREQUAL "thread")
  target_compile_definitions(graze_internals INTERFACE GZ_HAS_AVX2_KERNELS)
  add_library(graze_avx2_objects OBJECT ${kernel_sources})
  target_link_libraries(graze_avx2_objects PRIVATE graze_internals)
  target_compile_definitions(graze_avx2_objects PRIVATE GZ_KERNEL_AVX2)
  target_compile_options(graze_avx2_objects PRIVATE -mavx2 -mfma -mbmi -mpopcnt)
  list(APPEND engine_objects $<TARGET_OBJECTS:graze_avx2_objects>)
endif()

add_library(graze SHARED ${engine_objects})
target_include_directories(graze PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(graze PRIVATE PkgConfig::GMP Threads::Threads m)
# Pool threads may outlive the Lua state that loaded the library.
target_link_options(graze PRIVATE "LINKER:-z,nodelete")
set_target_properties(graze PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The same code with its internals reachable, for the tests and the benchmark.
add_library(graze_static STATIC EXCLUDE_FROM_ALL ${engine_objects})
target_link_libraries(graze_static PUBLIC graze_internals)

# Only OpenCASCADE and Draco need C++. A compiler that was missing may have been installed since.
include(CheckLanguage)
macro(graze_enable_cxx)
  if(NOT CMAKE_CXX_COMPILER)
    unset(CMAKE_CXX_COMPILER CACHE)
    check_language(CXX)
  endif()
  if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
  endif()
endmacro()

foreach(layer lua lua/codecs cad model viewer cli)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${layer}/CMakeLists.txt)
    add_subdirectory(${layer})
  endif()
endforeach()
