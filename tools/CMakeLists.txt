# Commands. They link the shared library, and reach its internals through src/private.h alone.

add_executable(atc atc/main.c atc/flags.c atc/advice.c)
target_include_directories(atc PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(atc PRIVATE softacl)
set_target_properties(atc PROPERTIES INSTALL_RPATH "$ORIGIN/../lib64")
install(TARGETS atc RUNTIME DESTINATION bin)
