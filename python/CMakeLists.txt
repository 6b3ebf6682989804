# The Python package. In a developer's build, PYTHONPATH=BUILD/python imports it as it stands.

if(NOT Python_EXECUTABLE AND EXISTS ${PROJECT_SOURCE_DIR}/.deps/venv/bin/python)
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/.deps/venv/bin/python)
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

set(package ${PROJECT_BINARY_DIR}/python/softacl)
file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(softacl_python MODULE ${sources})
target_include_directories(softacl_python PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(softacl_python PRIVATE softacl Python::Module Threads::Threads)
# auditwheel tells glibc from musl by this dependency, even if the module calls nothing of it.
target_link_options(softacl_python PRIVATE "LINKER:--push-state,--no-as-needed,-lc,--pop-state")
# The buffer protocol joined the stable ABI in 3.11.
target_compile_definitions(softacl_python PRIVATE Py_LIMITED_API=0x030B0000 PY_SSIZE_T_CLEAN
                                                  SA_VERSION="${PROJECT_VERSION}")
set_target_properties(softacl_python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
  C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "$ORIGIN/lib64")

if(TARGET bench)
  add_dependencies(bench softacl_python)
endif()

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS softacl/*.py)
foreach(path IN LISTS modules ITEMS ${PROJECT_BINARY_DIR}/bin)
  get_filename_component(name ${path} NAME)
  file(CREATE_LINK ${path} ${package}/${name} SYMBOLIC)
endforeach()
