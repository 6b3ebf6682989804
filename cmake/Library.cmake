# The library. Every C file in a folder of src/ is part of it, so new files need no entry here.

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED) # For its CRC-32. libpng needs it anyway.
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
foreach(name jansson sleef)
  string(TOUPPER ${name} upper)
  find_path(${upper}_INCLUDE_DIR ${name}.h)
  find_library(${upper}_LIBRARY ${name})
  if(NOT ${upper}_INCLUDE_DIR OR NOT ${upper}_LIBRARY)
    message(FATAL_ERROR "softacl needs ${name} with its headers (lib${name}-dev or ${name}-devel)")
  endif()
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "_(avx2|avx512|neon)\\.c$")

# A file's suffix, such as _avx2.c, gives it the flags of that ISA.
set(flags_avx2 -mavx2 -mfma -mf16c)
set(flags_avx512 ${flags_avx2}
    -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vbmi -mavx512vnni)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(isas avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(isas neon)
endif()
# Tracking variables through the unrolled loops slows the build, and tells a debugger little.
set(vector_flags -O3 $<$<CONFIG:RelWithDebInfo>:-g1>)
foreach(isa IN LISTS isas)
  file(GLOB isa_sources CONFIGURE_DEPENDS src/kernels/*/*_${isa}.c)
  set_property(SOURCE ${isa_sources} PROPERTY COMPILE_OPTIONS ${vector_flags} ${flags_${isa}})
  list(APPEND sources ${isa_sources})
endforeach()
# Short of registers, GCC would build the encoders' constants again in every iteration, with two
# shuffles each. This makes it load them.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND "avx2" IN_LIST isas)
  set_property(SOURCE src/kernels/quant/quant_avx2.c src/kernels/attention/attention_avx2.c APPEND
               PROPERTY COMPILE_OPTIONS -mtune-ctrl=^inter_unit_moves_to_vec)
endif()

set_property(SOURCE src/kernels/map/wide.c PROPERTY COMPILE_OPTIONS -fwrapv)

# Tests link these objects directly, to reach functions that the library hides.
add_library(softacl_objects OBJECT ${sources})
set_target_properties(softacl_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                 C_VISIBILITY_PRESET hidden)
target_include_directories(softacl_objects PUBLIC include src)
target_include_directories(softacl_objects SYSTEM PUBLIC ${JANSSON_INCLUDE_DIR} ${SLEEF_INCLUDE_DIR})
target_compile_definitions(softacl_objects PRIVATE SA_VERSION="${PROJECT_VERSION}")
target_link_libraries(softacl_objects PUBLIC Threads::Threads ZLIB::ZLIB JPEG::JPEG PNG::PNG
                                             ${JANSSON_LIBRARY} ${SLEEF_LIBRARY} ${CMAKE_DL_LIBS} m)
include(cmake/Backtrace.cmake)

add_library(softacl SHARED)
add_library(softacl::softacl ALIAS softacl)
target_link_libraries(softacl PRIVATE $<BUILD_INTERFACE:softacl_objects>)
target_include_directories(softacl INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(softacl PROPERTIES SOVERSION 1 LINK_DEPENDS ${exports})
# nodelete: our threads and exit handlers would outlive a dlclose.
target_link_options(softacl PRIVATE "LINKER:--version-script=${exports}" "LINKER:-z,nodelete")
