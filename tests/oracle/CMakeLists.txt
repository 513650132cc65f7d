enable_language(CXX)

# CGAL's own CMake package overwrites the GMP_* variables that libgraze's build uses.
find_path(CGAL_HEADERS CGAL/version.h REQUIRED)
add_library(cgal_headers INTERFACE)
target_include_directories(cgal_headers SYSTEM INTERFACE ${CGAL_HEADERS})
target_compile_options(cgal_headers INTERFACE -frounding-math)
target_link_libraries(cgal_headers INTERFACE mpfr gmp)

# CGAL's answers, and the meshes that they are asked about. The benchmark uses both too.
add_library(graze_oracle STATIC EXCLUDE_FROM_ALL oracle.cpp shapes.cpp)
target_include_directories(graze_oracle PUBLIC .)
target_compile_features(graze_oracle PUBLIC cxx_std_17)
target_compile_options(graze_oracle PUBLIC -Wall -Wextra $<$<BOOL:${GRAZE_WERROR}>:-Werror>)
target_link_libraries(graze_oracle PUBLIC graze_static PRIVATE cgal_headers)
set_source_files_properties(oracle.cpp PROPERTIES COMPILE_OPTIONS -O1) # compiles in half the time

if(GRAZE_TESTS AND GRAZE_ORACLE)
  add_executable(test_cgal test_cgal.cpp)
  target_link_libraries(test_cgal PRIVATE graze_oracle graze_test_support)
  graze_add_test(test_cgal)
endif()
