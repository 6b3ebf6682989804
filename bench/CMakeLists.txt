# softacl's timing loops, which the Python harness loads.

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
set(CMAKE_SHARED_MODULE_PREFIX "")

# These call the library that users get.
file(GLOB loops CONFIGURE_DEPENDS native/softacl/*.c)
add_library(softacl_loops MODULE ${loops} native/repeat.c)
target_link_libraries(softacl_loops PRIVATE softacl Threads::Threads m)

# The library hides its kernels, so this one holds a copy of them.
add_library(softacl_kernel MODULE native/kernel.c native/repeat.c)
target_link_libraries(softacl_kernel PRIVATE softacl_objects)

add_custom_target(bench DEPENDS softacl_loops softacl_kernel atc softacl_command)

add_executable(growth EXCLUDE_FROM_ALL ../tests/programs/growth.c)
target_link_libraries(growth PRIVATE softacl)
set_target_properties(growth PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

# The harness compiles the peers for the CPU that it runs on. This only tells clang-tidy the flags.
file(GLOB peers CONFIGURE_DEPENDS native/peers/*.c native/peers/*.cpp native/llama/*.c)
enable_language(CXX)
add_library(bench_peers OBJECT EXCLUDE_FROM_ALL ${peers})
target_include_directories(bench_peers SYSTEM PRIVATE /usr/include/opencv4
  ${PROJECT_SOURCE_DIR}/.deps/llama/source/include ${PROJECT_SOURCE_DIR}/.deps/llama/source/ggml/include)
target_include_directories(bench_peers PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(bench_peers PRIVATE STREAM=1 PREFETCH=1)
