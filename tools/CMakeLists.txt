# Commands. They link the shared library, and reach its internals through src/tool_api.h alone.

function(softacl_add_tool target folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_executable(${target} ${sources})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PRIVATE softacl ${CMAKE_DL_LIBS} m)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${folder} INSTALL_RPATH "$ORIGIN/../lib64")
  install(TARGETS ${target} RUNTIME DESTINATION bin)
endfunction()

softacl_add_tool(atc atc)
softacl_add_tool(softacl_command softacl)
