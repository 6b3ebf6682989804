# Whole-library tests with a stand-in for ONNX Runtime, which survives neither a failed malloc nor
# ThreadSanitizer.

add_library(softacl_stand_in STATIC stand_in_engine.c scenario.c language_steps.c video_trip.c ../c/support.c
            "$<FILTER:$<TARGET_OBJECTS:softacl_objects>,EXCLUDE,/engine/engine\\.c>")
target_include_directories(softacl_stand_in PUBLIC ../c
                           $<TARGET_PROPERTY:softacl_objects,INTERFACE_INCLUDE_DIRECTORIES>)
get_target_property(dependencies softacl_objects INTERFACE_LINK_LIBRARIES)
target_link_libraries(softacl_stand_in PUBLIC ${dependencies} PkgConfig::CMOCKA)

# Gives `user` the objects of the command in tools/NAME, with its main renamed to NAME_main.
function(add_command_to user command name)
  set(main ${PROJECT_SOURCE_DIR}/tools/${name}/main.c)
  set_source_files_properties(${main} PROPERTIES
                              COMPILE_OPTIONS "-Dmain=${name}_main;-Wno-missing-prototypes")
  target_sources(${user} PRIVATE ${main} "$<FILTER:$<TARGET_OBJECTS:${command}>,EXCLUDE,/main\\.c>")
endfunction()
add_command_to(softacl_stand_in atc atc)

foreach(name test_faults test_command_faults test_sequences test_threads)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE softacl_stand_in)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()
# The longest, so it starts first. It takes minutes under ASan; each fault has an alarm of its own.
set_tests_properties(test_faults PROPERTIES COST 100 TIMEOUT 900)
add_command_to(test_command_faults softacl_command softacl)

foreach(name test_faults test_command_faults)
  target_sources(${name} PRIVATE faults.c)
  target_link_options(${name} PRIVATE
    "LINKER:--wrap=calloc,--wrap=realloc,--wrap=posix_memalign,--wrap=mmap,--wrap=pthread_create")
endforeach()
