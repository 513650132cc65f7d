# OpenCASCADE's own CMake package needs the development files of all its modules, and of TBB.
include(GNUInstallDirs)
find_path(OCCT_INCLUDE_DIR STEPControl_Reader.hxx PATH_SUFFIXES opencascade)
if(OCCT_INCLUDE_DIR)
  graze_enable_cxx()
endif()
if(NOT OCCT_INCLUDE_DIR OR NOT CMAKE_CXX_COMPILER)
  message(STATUS "Leaving out STEP, which needs OpenCASCADE and a C++ compiler")
  return()
endif()

# No sanitizer: it has a limit on its memory, and shares none with graze.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "-ffp-contract=off" LINK_OPTIONS "")
add_executable(graze_step_reader main.cpp checks.cpp tessellate.cpp)
target_include_directories(graze_step_reader SYSTEM PRIVATE ${OCCT_INCLUDE_DIR})
# One translation unit, and little optimisation: the time goes into OpenCASCADE and its headers.
target_compile_options(graze_step_reader PRIVATE -O1)
set_target_properties(graze_step_reader PROPERTIES
  OUTPUT_NAME step-reader RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/graze-lib/graze
  CXX_STANDARD 17 UNITY_BUILD ON INSTALL_RPATH_USE_LINK_PATH ON)
# Version 7.8 joined the three STEP libraries into TKDESTEP.
foreach(name TKDESTEP TKSTEP TKSTEPBase TKSTEPAttr TKXSBase TKMesh TKTopAlgo TKBRep TKG3d TKMath
             TKernel)
  find_library(OCCT_${name} ${name})
  if(OCCT_${name})
    target_link_libraries(graze_step_reader PRIVATE ${OCCT_${name}})
  endif()
endforeach()
add_dependencies(graze_lua_modules graze_step_reader)
install(TARGETS graze_step_reader RUNTIME DESTINATION ${GRAZE_LUA_MODULE_DIR}/graze COMPONENT step)
