# Each tests/c/test_*.c is one cmocka program; the other files of that folder are shared helpers.

find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

file(GLOB programs CONFIGURE_DEPENDS c/test_*.c)
file(GLOB helpers CONFIGURE_DEPENDS c/*.c)
list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")

add_library(softacl_testing STATIC ${helpers})
target_link_libraries(softacl_testing PUBLIC softacl_objects PkgConfig::CMOCKA)
# Nothing else may draw in the part of checked mode that watches handles and the exit.
target_link_options(softacl_testing INTERFACE "LINKER:-u,sa_check_flush")

foreach(program IN LISTS programs)
  get_filename_component(name ${program} NAME_WE)
  add_executable(${name} ${program})
  target_link_libraries(${name} PRIVATE softacl_testing)
  add_test(NAME ${name} COMMAND ${name})
  # These programs hold the library's code themselves, so they cannot find the engine beside it.
  set_tests_properties(${name} PROPERTIES TIMEOUT 300
                       ENVIRONMENT "SOFTACL_ONNXRUNTIME=${SOFTACL_ONNXRUNTIME}")
endforeach()

if("avx2" IN_LIST isas)
  target_compile_options(test_quant_division PRIVATE ${flags_avx2})
endif()
target_compile_definitions(test_model_files PRIVATE SA_TEST_MODELS="${CMAKE_CURRENT_SOURCE_DIR}/models")

add_subdirectory(emulated)
add_subdirectory(fuzz)

add_subdirectory(programs)
add_subdirectory(reliability)
