cmake_minimum_required(VERSION 3.18)
file(STRINGS VERSION softacl_version)
project(softacl VERSION ${softacl_version} LANGUAGES C
        DESCRIPTION "Huawei's AscendCL interface on ordinary CPUs")

set(SOFTACL_ONNXRUNTIME "" CACHE FILEPATH "The ONNX Runtime library to install beside softacl")
set(SOFTACL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(SOFTACL_DEVELOPER "Build the tests, examples and benchmark; warnings are errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

include(cmake/Flags.cmake)
include(cmake/Library.cmake)
include(cmake/Layout.cmake)

set(parts tools)
if(SOFTACL_DEVELOPER)
  enable_testing()
  list(APPEND parts tests examples bench)
endif()
foreach(part IN LISTS parts)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
