# softacl's private copy of ONNX Runtime.

set(SOFTACL_ENGINE_NAME libonnxruntime.so.1)

# Copies `source` into the build folder, and sets `out_copy` to the copy's path. The copy gets
# another soname of the same length. Under its own, it would be handed to any library that the
# program loads later and that needs an ONNX Runtime of another version.
function(softacl_copy_engine source out_copy)
  set(copy ${PROJECT_BINARY_DIR}/lib64/softacl/${SOFTACL_ENGINE_NAME})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib64/softacl)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C
                          sed [[s/\x00libonnxruntime\.so\.1\x00/\x00libsoftacl_ort.so.1\x00/]]
                  INPUT_FILE "${source}" OUTPUT_FILE ${copy}.part RESULT_VARIABLE status)
  if(status)
    message(FATAL_ERROR "Cannot copy ONNX Runtime from ${source}: ${status}")
  endif()
  file(RENAME ${copy}.part ${copy})
  set(${out_copy} ${copy} PARENT_SCOPE)
endfunction()
