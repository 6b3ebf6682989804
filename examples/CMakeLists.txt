# The programs of `make demo`. They see only the public headers.

enable_language(CXX)
set(CMAKE_CXX_STANDARD 11)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

add_executable(kv_cache kv_cache.c)
add_executable(classify classify.c)
add_executable(dvpp_classify dvpp_classify/main.cpp)
foreach(program kv_cache classify dvpp_classify)
  target_link_libraries(${program} PRIVATE softacl::softacl m)
endforeach()
