enable_language(CXX)
if(NOT TARGET graze_oracle)
  add_subdirectory(../oracle ${PROJECT_BINARY_DIR}/tests/oracle)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(EIGEN REQUIRED IMPORTED_TARGET eigen3)
pkg_check_modules(FCL REQUIRED IMPORTED_TARGET fcl)
set_target_properties(PkgConfig::FCL PROPERTIES INTERFACE_COMPILE_OPTIONS "") # asks for C++11
find_library(EMBREE_LIBRARY NAMES embree4 embree3 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS harness/*.cpp engines/*.cpp)
add_executable(graze_bench EXCLUDE_FROM_ALL ${sources})
target_include_directories(graze_bench PRIVATE .)
target_link_libraries(graze_bench PRIVATE graze_oracle)
set_target_properties(graze_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# graze is measured as it ships; a rival gets all that this CPU and compiler can give it. Each is a
# target of its own, so that CGAL's -frounding-math slows no other.
function(add_peer name)
  add_library(graze_${name} OBJECT EXCLUDE_FROM_ALL peers/${name}.cpp)
  target_include_directories(graze_${name} PRIVATE . ../oracle ${PROJECT_SOURCE_DIR}/include)
  target_compile_features(graze_${name} PRIVATE cxx_std_17)
  target_compile_options(graze_${name} PRIVATE -O3 -march=native -ffp-contract=fast)
  target_link_libraries(graze_${name} PRIVATE PkgConfig::EIGEN ${ARGN})
  set_target_properties(graze_${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_link_libraries(graze_bench PRIVATE graze_${name})
endfunction()
add_peer(fcl PkgConfig::FCL)
add_peer(embree ${EMBREE_LIBRARY})
add_peer(cgal cgal_headers)

add_custom_target(bench DEPENDS graze_bench)

# A C program of its own that links libgraze: tests/bench/programs/NAME.c gives build/bench_NAME.
file(GLOB program_sources CONFIGURE_DEPENDS programs/*.c)
foreach(source ${program_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE graze_static)
  set_target_properties(bench_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(bench bench_${name})
endforeach()
