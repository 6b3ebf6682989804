# The toolkit's layout, made both in the build folder and by `cmake --install`.

include(cmake/Engine.cmake)

if(SOFTACL_ONNXRUNTIME)
  get_filename_component(engine "${SOFTACL_ONNXRUNTIME}" REALPATH)
  get_filename_component(engine_folder "${engine}" DIRECTORY)
  softacl_copy_engine("${engine}" engine)
  install(PROGRAMS "${engine}" DESTINATION lib64/softacl)
  install(FILES "${engine_folder}/LICENSE" "${engine_folder}/ThirdPartyNotices.txt"
          DESTINATION share/doc/softacl/onnxruntime OPTIONAL)
endif()

include(cmake/Links.cmake)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
softacl_make_links(${PROJECT_BINARY_DIR})

install(TARGETS softacl EXPORT softacl LIBRARY DESTINATION lib64)
install(DIRECTORY include/ DESTINATION include)
install(FILES cmake/set_env.sh DESTINATION .)
install(FILES LICENSE DESTINATION share/doc/softacl)
install(CODE "include([[${PROJECT_SOURCE_DIR}/cmake/Links.cmake]])
              softacl_make_links(\"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")")
install(FILES ${backtrace_notice} DESTINATION share/doc/softacl/libbacktrace)
