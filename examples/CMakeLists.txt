# The programs of `make demo`. They see only the public headers.

enable_language(CXX)
set(CMAKE_CXX_STANDARD 11)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

add_executable(kv_cache kv_cache.c)
add_executable(classify classify.c)
add_executable(probe probe/probe.c)
target_link_libraries(probe PRIVATE ${CMAKE_DL_LIBS})
add_executable(video video.c)
target_link_libraries(video PRIVATE Threads::Threads)
add_executable(dvpp_classify dvpp_classify/main.cpp)
# detect/ is a project of its own. It is compiled here too, for the warnings and clang-tidy.
if(SOFTACL_DEVELOPER AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT aipp.h COMMAND softacl_command config --size 640 --fit letterbox
                     --range 255 --dynamic -o aipp.cfg --code aipp.h DEPENDS softacl_command)
  add_executable(detect detect/detect.c aipp.h)
  target_include_directories(detect PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(detect PRIVATE softacl::softacl m)
endif()
foreach(program kv_cache classify probe video dvpp_classify)
  target_link_libraries(${program} PRIVATE softacl::softacl m)
endforeach()
