# assimp is the independent reader that graze's own are compared with. Its spec is left out of the
# sanitized builds, so this is too.
find_package(PkgConfig REQUIRED)
pkg_check_modules(ASSIMP IMPORTED_TARGET assimp)
if(ASSIMP_FOUND AND NOT GRAZE_SANITIZE)
  add_executable(assimp_summary assimp_summary.c)
  target_link_libraries(assimp_summary PRIVATE PkgConfig::ASSIMP m)
  set_target_properties(assimp_summary PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
