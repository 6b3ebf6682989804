# Commands. They link the shared library, and reach its internals through src/tool_api.h alone.

# General utilities hold no state of the library, so it need not export them.
set(utilities base/buffer base/encoding base/file base/file_kind base/output_file base/text
              tensor/dtype tensor/npy)
list(TRANSFORM utilities REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0.c")
add_library(softacl_utilities STATIC ${utilities})
target_include_directories(softacl_utilities PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_include_directories(softacl_utilities SYSTEM PUBLIC ${JANSSON_INCLUDE_DIR})
target_link_libraries(softacl_utilities PUBLIC softacl Threads::Threads)

function(softacl_add_tool target folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_executable(${target} ${sources})
  target_link_libraries(${target} PRIVATE softacl_utilities ${CMAKE_DL_LIBS} m)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${folder}
                        INSTALL_RPATH "$ORIGIN/../lib64;$ORIGIN/../lib64/softacl")
  install(TARGETS ${target} RUNTIME DESTINATION bin)
endfunction()

softacl_add_tool(atc atc)
softacl_add_tool(softacl_command softacl)
target_link_libraries(softacl_command PRIVATE ${JANSSON_LIBRARY})
