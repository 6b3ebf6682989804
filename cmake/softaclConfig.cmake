# What find_package(softacl) gives: the target softacl::softacl, and two functions.

include(${CMAKE_CURRENT_LIST_DIR}/softaclTargets.cmake)
get_filename_component(SOFTACL_BIN_DIR ${CMAKE_CURRENT_LIST_DIR}/../../../bin ABSOLUTE)
set(SOFTACL_ATC ${SOFTACL_BIN_DIR}/atc CACHE INTERNAL "")
set(SOFTACL_COMMAND ${SOFTACL_BIN_DIR}/softacl CACHE INTERNAL "")

# softacl_add_model(NAME ONNX FILE [AIPP CONFIG] [SOC CHIP] [FLAGS FLAG...])
# Adds the target NAME_model, which converts FILE to NAME.om in the current binary folder whenever
# it or the config changes. The variable NAME_OM gets that path.
function(softacl_add_model name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ONNX;AIPP;SOC" "FLAGS")
  if(NOT arg_ONNX OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: softacl_add_model(NAME ONNX FILE [AIPP CONFIG] [SOC CHIP] [FLAGS FLAG...])")
  endif()
  get_filename_component(onnx "${arg_ONNX}" ABSOLUTE)
  set(inputs "${onnx}")
  if(arg_AIPP)
    get_filename_component(config "${arg_AIPP}" ABSOLUTE)
    list(APPEND inputs "${config}")
    set(config "--insert_op_conf=${config}")
  else()
    set(config)
  endif()
  if(NOT arg_SOC)
    set(arg_SOC Ascend310P3)
  endif()
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  # A flag such as --input_shape may hold semicolons, which only a first expansion keeps.
  add_custom_command(OUTPUT "${stem}.om"
    COMMAND "${SOFTACL_ATC}" --framework=5 "--model=${onnx}" "--output=${stem}"
            "--soc_version=${arg_SOC}" ${config} ${arg_FLAGS}
    DEPENDS ${inputs} "${SOFTACL_ATC}"
    COMMENT "Converting ${name}.om" VERBATIM)
  add_custom_target(${name}_model ALL DEPENDS "${stem}.om")
  set(${name}_OM "${stem}.om" PARENT_SCOPE)
endfunction()

# softacl_add_test(NAME NAME COMMAND PROGRAM [ARGUMENT...] [WORKING_DIRECTORY FOLDER])
# As add_test, but the program runs in checked mode, and any finding fails the test.
function(softacl_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;WORKING_DIRECTORY" "COMMAND")
  if(NOT arg_NAME OR NOT DEFINED arg_COMMAND OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: softacl_add_test(NAME NAME COMMAND PROGRAM [ARGUMENT...])")
  endif()
  list(GET arg_COMMAND 0 program)
  if(TARGET "${program}")
    string(LENGTH "${program}" length)
    string(SUBSTRING "${arg_COMMAND}" ${length} -1 rest)
    set(arg_COMMAND "$<TARGET_FILE:${program}>${rest}")
  endif()
  if(NOT arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  add_test(NAME "${arg_NAME}" COMMAND "${SOFTACL_COMMAND}" check -- ${arg_COMMAND}
           WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}")
endfunction()
