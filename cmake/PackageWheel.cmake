# What the wheel holds. It cannot hold links, so the library has only its soname there.

set(SOFTACL_NOTICES "" CACHE PATH "Notices of the libraries that auditwheel is going to add")

# ONNX Runtime's wheels are for fewer Pythons than ours, so it cannot be a build requirement.
if(NOT SOFTACL_ONNXRUNTIME)
  set(SOFTACL_ONNXRUNTIME ${PROJECT_BINARY_DIR}/engine/libonnxruntime.so.1)
  execute_process(COMMAND sh ${PROJECT_SOURCE_DIR}/scripts/fetch_engine.sh ${Python_EXECUTABLE}
                          ${PROJECT_BINARY_DIR}/engine RESULT_VARIABLE status)
  if(status)
    message(FATAL_ERROR "pip could not download ONNX Runtime. To use a copy of its library, pass "
                        "-Ccmake.define.SOFTACL_ONNXRUNTIME=FILE.")
  endif()
endif()
set(engine "${SOFTACL_ONNXRUNTIME}")
get_filename_component(engine_package "${engine}" DIRECTORY)

get_property(commands DIRECTORY tools PROPERTY BUILDSYSTEM_TARGETS)
install(TARGETS ${commands} RUNTIME DESTINATION softacl/bin COMPONENT wheel)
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
