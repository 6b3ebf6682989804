# libbacktrace gives checked mode its files and lines. Debian's GCC has it as a static library in the
# compiler's own folder, where clang finds it too.

set(SOFTACL_BACKTRACE_FROM ${CMAKE_C_COMPILER} CACHE STRING "The compiler whose libbacktrace is used")
execute_process(COMMAND ${SOFTACL_BACKTRACE_FROM} -print-file-name=libbacktrace.a
                OUTPUT_VARIABLE backtrace_archive OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(gcc_folder "${backtrace_archive}" DIRECTORY)
find_library(BACKTRACE_LIBRARY libbacktrace.a HINTS ${gcc_folder} NO_CMAKE_FIND_ROOT_PATH)
find_file(BACKTRACE_HEADER backtrace.h HINTS ${gcc_folder}/include NO_CMAKE_FIND_ROOT_PATH)
if(NOT BACKTRACE_LIBRARY OR NOT BACKTRACE_HEADER)
  message(WARNING "Leaving out libbacktrace, which was not found: checked mode will name places "
                  "in C and C++ as module+offset, for addr2line.")
  return()
endif()

# The rest of that folder is for GCC alone.
configure_file(${BACKTRACE_HEADER} ${PROJECT_BINARY_DIR}/backtrace/backtrace.h COPYONLY)
target_include_directories(softacl_objects SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/backtrace)
target_link_libraries(softacl_objects PUBLIC ${BACKTRACE_LIBRARY})
set_property(SOURCE src/check/stack.c PROPERTY COMPILE_DEFINITIONS SA_HAS_LIBBACKTRACE)

# The header's first comment is the licence that must go with the linked code.
file(READ ${BACKTRACE_HEADER} notice)
string(FIND "${notice}" "*/" length)
string(SUBSTRING "${notice}" 0 ${length} notice)
set(backtrace_notice ${PROJECT_BINARY_DIR}/backtrace/copyright)
file(WRITE ${backtrace_notice} "${notice}*/\n")
