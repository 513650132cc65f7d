# What `cmake --install` and CPack deliver. The program and the Lua package have their own rules.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS graze EXPORT graze
        LIBRARY NAMELINK_COMPONENT development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/graze TYPE INCLUDE COMPONENT development)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/graze)
install(EXPORT graze NAMESPACE graze:: FILE graze-config.cmake DESTINATION ${package_folder}
        COMPONENT development)
write_basic_package_version_file(graze-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/graze-config-version.cmake DESTINATION ${package_folder}
        COMPONENT development)

file(RELATIVE_PATH include_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(graze.pc.in graze.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/graze.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT development)

install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC COMPONENT manual OPTIONAL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/scenes TYPE DOC COMPONENT manual)

# The program writes its own man page and completions, so it must be one that runs here.
function(install_program_output folder name)
  file(GLOB_RECURSE declarations CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scripts/graze/cli/*.lua)
  add_custom_command(OUTPUT manual/${name} DEPENDS graze_program ${declarations}
                     COMMAND ${CMAKE_COMMAND} -E make_directory manual
                     COMMAND graze_program ${ARGN} > manual/${name})
  add_custom_target(write_${name} ALL DEPENDS manual/${name})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/manual/${name} DESTINATION ${folder} COMPONENT manual)
endfunction()
if(NOT CMAKE_CROSSCOMPILING AND NOT GRAZE_SANITIZE)
  install_program_output(${CMAKE_INSTALL_MANDIR}/man1 graze.1 manual)
  install_program_output(${CMAKE_INSTALL_DATADIR}/bash-completion/completions graze.bash
                         completion bash)
  install_program_output(${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d graze.fish completion fish)
  # Debian's zsh looks in one folder under /usr, and in the other under /usr/local.
  install_program_output(${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions _graze completion zsh)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/manual/_graze
          DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions COMPONENT manual)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The graze maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Lua scenarios spawn triangle meshes, move and deform them, and log their
collisions. They run headless, as busted specs, or in a window.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# dpkg-shlibdeps adds the libraries that are linked. These are what is loaded at run time.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "lua5.4, lua-argparse, lua-busted, lua-expat, lua-filesystem, lua-yaml")
if(TARGET graze_lua_viewer)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-dejavu-core, libegl1, libgl1, libgl1-mesa-dri")
endif()
# OpenCASCADE is many times the size of the rest, so STEP is a package of its own.
set(CPACK_DEB_COMPONENT_INSTALL ON)
foreach(component RUNTIME DEVELOPMENT MANUAL)
  set(CPACK_COMPONENT_${component}_GROUP main)
endforeach()
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME graze)
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS graze-step)
set(CPACK_DEBIAN_STEP_PACKAGE_DEPENDS "graze (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_STEP_PACKAGE_RECOMMENDS "")
set(CPACK_DEBIAN_STEP_DESCRIPTION "Lets graze read STEP files, through OpenCASCADE.")
include(CPack)
