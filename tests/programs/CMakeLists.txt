# The Python tests build these programs themselves. This target only puts them in the compilation
# database, for clang-tidy.
file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
add_library(test_programs OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(test_programs PRIVATE softacl)
target_include_directories(test_programs PRIVATE ${PROJECT_SOURCE_DIR}/src)
