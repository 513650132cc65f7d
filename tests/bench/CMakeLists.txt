enable_language(CXX)
if(NOT TARGET graze_oracle)
  add_subdirectory(../oracle ${PROJECT_BINARY_DIR}/tests/oracle)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(EIGEN REQUIRED IMPORTED_TARGET eigen3)
pkg_check_modules(FCL REQUIRED IMPORTED_TARGET fcl)
set_target_properties(PkgConfig::FCL PROPERTIES INTERFACE_COMPILE_OPTIONS "") # asks for C++11
find_library(EMBREE_LIBRARY NAMES embree4 embree3 REQUIRED)

add_library(graze_workloads STATIC EXCLUDE_FROM_ALL harness/measure.cpp harness/workloads.cpp)
target_include_directories(graze_workloads PUBLIC .)
target_link_libraries(graze_workloads PUBLIC graze_oracle)

add_custom_target(bench)
function(add_bench_program name library)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(${name} PRIVATE ${library})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(bench ${name})
endfunction()

set(baselines baselines/baselines.cpp baselines/dop_tree.cpp baselines/obb_tree.cpp)
set_source_files_properties(${baselines} PROPERTIES COMPILE_OPTIONS -march=native)
add_bench_program(graze_bench graze_workloads
  harness/main.cpp harness/referee.cpp engines/graze.cpp engines/graze_lua.cpp ${baselines})
target_link_libraries(graze_bench PRIVATE PkgConfig::LUA)
add_bench_program(graze_scenarios graze_workloads scenarios/main.cpp scenarios/scenarios.cpp)
add_bench_program(graze_arm graze_workloads arm/main.cpp arm/cell.cpp)

# graze is measured as it ships; a rival gets all that this CPU and compiler can give it. Each is a
# target of its own, so that CGAL's -frounding-math slows no other.
function(add_peer program name)
  add_library(graze_${name} OBJECT EXCLUDE_FROM_ALL peers/${name}.cpp)
  target_include_directories(graze_${name} PRIVATE . ../oracle ${PROJECT_SOURCE_DIR}/include)
  target_compile_features(graze_${name} PRIVATE cxx_std_17)
  target_compile_options(graze_${name} PRIVATE -O3 -march=native -ffp-contract=fast)
  target_link_libraries(graze_${name} PRIVATE PkgConfig::EIGEN ${ARGN})
  set_target_properties(graze_${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_link_libraries(${program} PRIVATE graze_${name})
endfunction()
add_peer(graze_arm fcl_arm PkgConfig::FCL)
add_peer(graze_bench fcl PkgConfig::FCL)
add_peer(graze_bench embree ${EMBREE_LIBRARY})
add_peer(graze_bench cgal cgal_headers)

# A C program of its own that links libgraze: tests/bench/programs/NAME.c gives build/bench_NAME.
file(GLOB program_sources CONFIGURE_DEPENDS programs/*.c)
foreach(source ${program_sources})
  get_filename_component(name ${source} NAME_WE)
  add_bench_program(bench_${name} graze_static ${source})
endforeach()
