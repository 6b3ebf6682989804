# Compiler settings shared by everything in this project.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build folder is laid out like an installation, so programs run from it as they are.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib64)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Results are defined one rounding at a time, and both compilers fuse multiply-adds unless told.
add_compile_options(-ffp-contract=off)
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wundef -Wno-missing-field-initializers
  $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes> $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>)
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)

# Older headers may lack a function, whose undeclared result would be cut to an int.
add_compile_options($<$<COMPILE_LANGUAGE:C>:-Werror=implicit-function-declaration>)

# The kernels ask for unrolling, which clang cannot do without optimisation.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)

if(SOFTACL_DEVELOPER)
  add_compile_options(-Werror -UNDEBUG)
endif()
if(SOFTACL_COVERAGE)
  add_compile_options(--coverage -Og -DSA_INSTRUMENTED)
  add_link_options(--coverage)
endif()
if(SOFTACL_SANITIZE)
  add_compile_options(-fsanitize=${SOFTACL_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  # The kernels' counts are not constant in these builds, so GCC cannot see that arrays are filled.
  add_compile_options($<$<C_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  # Reports need only line tables, and full debug information slows these builds.
  string(REPLACE "-g" "-g1" CMAKE_C_FLAGS_RELWITHDEBINFO "${CMAKE_C_FLAGS_RELWITHDEBINFO}")
  add_link_options(-fsanitize=${SOFTACL_SANITIZE})
endif()
