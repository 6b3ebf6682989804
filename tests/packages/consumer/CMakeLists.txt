# A user's project. It finds an installed softacl, or fetches one if it is given a git URL.
cmake_minimum_required(VERSION 3.16)
project(consumer C)

if(SOFTACL_URL)
  include(FetchContent)
  FetchContent_Declare(softacl GIT_REPOSITORY ${SOFTACL_URL} GIT_TAG main)
  FetchContent_MakeAvailable(softacl)
else()
  find_package(softacl ${WANTED_VERSION} EXACT REQUIRED)
endif()

add_executable(core core.c)
target_link_libraries(core PRIVATE softacl::softacl)
