# A project of its own, against an installation of softacl. `make detect` builds and tests it.
cmake_minimum_required(VERSION 3.16)
project(detect C)
find_package(softacl REQUIRED)
enable_testing()

set(DETECTOR "" CACHE FILEPATH "PP-OCRv4's text detector, as ONNX")
set(PICTURES "" CACHE PATH "The folder that reference.py has written")
set(ORDER bgr CACHE STRING "The colours that the detector takes")

# This writes the dynamic config, and the VPC and AIPP calls that go with it.
add_custom_command(OUTPUT aipp.cfg aipp.h DEPENDS ${DETECTOR} VERBATIM
  COMMAND ${SOFTACL_COMMAND} config --model ${DETECTOR} --size 640 --fit letterbox
          --format nv12 --standard jpeg --order ${ORDER} --mean 0.5 --std 0.5
          --dynamic -o aipp.cfg --code aipp.h)
add_custom_target(settings DEPENDS aipp.cfg aipp.h)
softacl_add_model(detector ONNX ${DETECTOR} AIPP ${CMAKE_CURRENT_BINARY_DIR}/aipp.cfg
                  FLAGS --input_shape=x:1,3,640,640)
add_executable(detect detect.c)
add_dependencies(detect settings)
add_dependencies(detector_model settings)
target_include_directories(detect PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(detect PRIVATE softacl::softacl m)

foreach(name landscape portrait)
  softacl_add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test.sh ${SOFTACL_COMMAND}
                   $<TARGET_FILE:detect> ${detector_OM} ${PICTURES} ${name})
endforeach()
