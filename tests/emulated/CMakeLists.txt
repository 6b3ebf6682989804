# What `make test-neon` and `make test-avx512` run.

add_executable(require_isa require_isa.c)
target_link_libraries(require_isa PRIVATE softacl_objects)

file(GLOB names CONFIGURE_DEPENDS ../c/test_kernels_*.c)
list(TRANSFORM names REPLACE ".*/(.*)\\.c$" "\\1")
add_custom_target(kernel_tests DEPENDS require_isa ${names})

if(NOT "avx512" IN_LIST isas)
  return()
endif()

# For Bochs, the x86 kernels are built again around its one known fault. Linked first, these objects
# take the place of the library's.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
foreach(isa IN LISTS isas)
  file(GLOB isa_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/kernels/*/*_${isa}.c)
  add_library(bochs_${isa} OBJECT EXCLUDE_FROM_ALL ${isa_sources})
  target_link_libraries(bochs_${isa} PRIVATE softacl_objects)
  target_compile_options(bochs_${isa} PRIVATE -O3 -g0 ${flags_${isa}}
                         -include ${CMAKE_CURRENT_SOURCE_DIR}/bochs_ties.h)
endforeach()
foreach(name IN LISTS names)
  add_executable(bochs_${name} EXCLUDE_FROM_ALL ../c/${name}.c)
  target_link_libraries(bochs_${name} PRIVATE bochs_avx2 bochs_avx512 softacl_testing)
  set_target_properties(bochs_${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bochs)
endforeach()
