# What the wheel holds. It cannot hold links, so the library has only its soname there.

set(SOFTACL_NOTICES "" CACHE PATH "Notices of the libraries that auditwheel is going to add")

execute_process(COMMAND ${Python_EXECUTABLE} -c
  "import importlib.util as u; print(u.find_spec('onnxruntime').submodule_search_locations[0])"
  OUTPUT_VARIABLE engine_package OUTPUT_STRIP_TRAILING_WHITESPACE)
file(GLOB engine "${engine_package}/capi/libonnxruntime.so.1.*")
if(NOT engine)
  message(FATAL_ERROR "The wheel needs the onnxruntime package that pyproject.toml requires")
endif()

get_property(commands DIRECTORY tools PROPERTY BUILDSYSTEM_TARGETS)
install(TARGETS ${commands} RUNTIME DESTINATION softacl/bin COMPONENT wheel)
install(TARGETS softacl_python LIBRARY DESTINATION softacl COMPONENT wheel)
install(TARGETS softacl LIBRARY DESTINATION softacl/lib64 COMPONENT wheel NAMELINK_SKIP)
softacl_copy_engine("${engine}" engine)
install(PROGRAMS "${engine}" DESTINATION softacl/lib64/softacl COMPONENT wheel)

set(notices "${SKBUILD_METADATA_DIR}/licenses")
install(FILES "${engine_package}/LICENSE" "${engine_package}/ThirdPartyNotices.txt"
        DESTINATION "${notices}/onnxruntime" COMPONENT wheel)
install(FILES ${backtrace_notice} DESTINATION "${notices}/libbacktrace" COMPONENT wheel)
if(SOFTACL_NOTICES)
  install(DIRECTORY "${SOFTACL_NOTICES}/" DESTINATION "${notices}" COMPONENT wheel)
endif()
