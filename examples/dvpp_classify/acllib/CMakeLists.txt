# Finds the toolkit in acllib/, where its older releases kept it.
cmake_minimum_required(VERSION 3.10)
project(dvpp_classify CXX)

set(CMAKE_CXX_STANDARD 11)
add_definitions(-DENABLE_DVPP_INTERFACE)
include_directories("$ENV{DDK_PATH}/acllib/include")
link_directories("$ENV{DDK_PATH}/acllib/lib64/stub")

add_executable(dvpp_classify ../main.cpp)
target_link_libraries(dvpp_classify ascendcl acl_dvpp)
