# Whole-library tests with a stand-in for ONNX Runtime, which survives neither a failed malloc nor
# ThreadSanitizer.

file(GLOB atc_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/atc/*.c)
set_source_files_properties(${PROJECT_SOURCE_DIR}/tools/atc/main.c PROPERTIES
                            COMPILE_OPTIONS "-Dmain=atc_main;-Wno-missing-prototypes")

add_library(softacl_stand_in STATIC stand_in_engine.c journey.c ${atc_sources}
            ../c/support.c ../c/tasks.c
            "$<FILTER:$<TARGET_OBJECTS:softacl_objects>,EXCLUDE,/model/engine\\.c>")
target_include_directories(softacl_stand_in PUBLIC ../c
                           $<TARGET_PROPERTY:softacl_objects,INTERFACE_INCLUDE_DIRECTORIES>)
get_target_property(dependencies softacl_objects INTERFACE_LINK_LIBRARIES)
target_link_libraries(softacl_stand_in PUBLIC ${dependencies} PkgConfig::CMOCKA)

foreach(name test_faults test_sequences test_threads)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE softacl_stand_in)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()
set_tests_properties(test_faults PROPERTIES COST 100) # The longest, so it starts first.
target_link_options(test_faults PRIVATE
  "LINKER:--wrap=calloc,--wrap=realloc,--wrap=posix_memalign,--wrap=mmap,--wrap=pthread_create")
