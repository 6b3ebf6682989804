# Each fuzz_NAME.c is one target. `make fuzz` links it with libFuzzer; every other build links it
# with replay.c, which runs it once on each file that it is given.

# The library, with a stand-in for ONNX Runtime.
add_library(fuzz_support STATIC support.c engine.c models.c ../c/guarded.c ../c/support.c
  "$<FILTER:$<TARGET_OBJECTS:softacl_objects>,EXCLUDE,/engine/engine\\.c>")
target_include_directories(fuzz_support PUBLIC ../c
  $<TARGET_PROPERTY:softacl_objects,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(fuzz_support PUBLIC FILES="${CMAKE_CURRENT_SOURCE_DIR}/files/")
target_link_libraries(fuzz_support PUBLIC PkgConfig::CMOCKA
  $<TARGET_PROPERTY:softacl_objects,INTERFACE_LINK_LIBRARIES>)

add_custom_target(fuzzers)
file(GLOB harnesses CONFIGURE_DEPENDS fuzz_*.c)
foreach(harness IN LISTS harnesses)
  get_filename_component(name ${harness} NAME_WE)
  add_executable(${name} ${harness})
  target_link_libraries(${name} PRIVATE fuzz_support)
  add_dependencies(fuzzers ${name})
  if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${name} PRIVATE replay.c)
  endif()
endforeach()

set(atc ${PROJECT_SOURCE_DIR}/tools/atc)
target_sources(fuzz_flags PRIVATE ${atc}/flags.c ${atc}/advice.c)
target_include_directories(fuzz_flags PRIVATE ${atc})
target_sources(fuzz_model PRIVATE mutator.c)
