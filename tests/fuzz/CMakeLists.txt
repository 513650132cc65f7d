# A target for each fuzz_NAME.c, and for each readers/NAME.lua. It starts from the files in
# seeds/NAME, if there are any. With GRAZE_FUZZ it is a libFuzzer program, for scripts/fuzz;
# otherwise a small driver makes it a short, seeded test that any compiler can build.
set(runs_by_default 500)
set(runs_of_mesh 30000)
set(runs_of_world 10)

function(graze_add_fuzzer name)
  add_executable(fuzz_${name} ${ARGN})
  target_include_directories(fuzz_${name} PRIVATE .)
  if(GRAZE_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(fuzz_${name} PRIVATE graze_fuzz_driver)
    set(runs ${runs_by_default})
    if(DEFINED runs_of_${name})
      set(runs ${runs_of_${name}})
    endif()
    file(GLOB seeds CONFIGURE_DEPENDS seeds/${name}/*)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${runs} ${seeds})
  endif()
endfunction()

add_library(graze_fuzz_mutate OBJECT support/mutate.c)
add_library(graze_fuzz_driver STATIC support/driver.c $<TARGET_OBJECTS:graze_fuzz_mutate>)

# libFuzzer's own mutations know nothing of text, so the readers' targets add the driver's.
set(text_mutator)
if(GRAZE_FUZZ)
  set(text_mutator support/text_mutator.c $<TARGET_OBJECTS:graze_fuzz_mutate>)
endif()

file(GLOB sources CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${sources})
  string(REGEX REPLACE "^.*/fuzz_([^/]*)\\.c$" "\\1" name ${source})
  graze_add_fuzzer(${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE graze_static)
endforeach()
target_sources(fuzz_mesh PRIVATE ${text_mutator})
target_sources(fuzz_world PRIVATE ../c/support/player.c ../c/support/audit.c)
target_include_directories(fuzz_world PRIVATE ../c)

file(GLOB readers CONFIGURE_DEPENDS readers/*.lua)
foreach(reader ${readers})
  get_filename_component(name ${reader} NAME_WE)
  graze_add_fuzzer(${name} support/lua_reader.c ${text_mutator})
  target_link_libraries(fuzz_${name} PRIVATE PkgConfig::LUA)
  target_compile_definitions(fuzz_${name} PRIVATE FUZZ_READER="${name}"
    FUZZ_SOURCE="${PROJECT_SOURCE_DIR}" FUZZ_BUILD="${PROJECT_BINARY_DIR}"
    $<$<BOOL:${GRAZE_FUZZ}>:FUZZ_COVERAGE>)
  set_target_properties(fuzz_${name} PROPERTIES ENABLE_EXPORTS ON)
  add_dependencies(fuzz_${name} graze_lua_modules)
endforeach()
