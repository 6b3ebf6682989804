# softacl's private copy of ONNX Runtime.

set(SOFTACL_ENGINE_NAME libonnxruntime.so.1)

# Microsoft's builds send telemetry from 1.29 on. The library refuses them too, when it runs.
function(softacl_check_engine_version source)
  file(STRINGS "${source}" version REGEX "^VERS_[0-9.]+$" LIMIT_COUNT 1 LIMIT_INPUT 262144)
  string(REPLACE "VERS_" "" version "${version}")
  if(version VERSION_GREATER_EQUAL 1.29)
    message(FATAL_ERROR "${source} is ONNX Runtime ${version}. From 1.29 on, Microsoft's builds "
                        "send telemetry, so softacl does not use them; take onnxruntime==1.28.0.")
  endif()
endfunction()

# Copies `source` into the build folder, and sets `out_copy` to the copy's path. Two names in the
# copy are replaced by others of the same length:
# - Its soname. Otherwise it would be handed to any library that the program loads later and that
#   needs an ONNX Runtime of another version.
# - Its import of __cxa_atexit, by a function that does nothing. It then never destroys its static
#   objects, which no exit handler of ours could keep a running thread from using.
function(softacl_copy_engine source out_copy)
  softacl_check_engine_version("${source}")
  set(copy ${PROJECT_BINARY_DIR}/lib64/softacl/${SOFTACL_ENGINE_NAME})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib64/softacl)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C
                          sed -e [[s/\x00libonnxruntime\.so\.1\x00/\x00libsoftacl_ort.so.1\x00/]]
                              -e [[s/\x00__cxa_atexit\x00/\x00pthread_self\x00/]]
                  INPUT_FILE "${source}" OUTPUT_FILE ${copy}.part RESULT_VARIABLE status)
  if(status)
    message(FATAL_ERROR "Cannot copy ONNX Runtime from ${source}: ${status}")
  endif()
  file(RENAME ${copy}.part ${copy})
  set(${out_copy} ${copy} PARENT_SCOPE)
endfunction()
