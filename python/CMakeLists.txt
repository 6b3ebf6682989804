# The Python modules acl and softacl, and the pytest plug-in. They go to python/site-packages of the
# build folder and of an installation, or to the top of a wheel.

if(NOT Python_EXECUTABLE AND SOFTACL_DEVELOPER AND EXISTS ${PROJECT_SOURCE_DIR}/.deps/venv/bin/python)
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/.deps/venv/bin/python)
endif()
# An extension needs only the headers, and CMake before 3.18 cannot ask for those alone.
find_package(Python 3.9 QUIET COMPONENTS Interpreter)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import sysconfig; print(sysconfig.get_path('include'))"
                  OUTPUT_VARIABLE python_include OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(NOT EXISTS "${python_include}/Python.h")
  if(SKBUILD OR SOFTACL_DEVELOPER)
    message(FATAL_ERROR "The Python modules need Python 3.9 or later with its headers (python3-dev)")
  endif()
  message(WARNING "Leaving out the Python modules acl and softacl: they need Python 3.9 or later "
                  "with its headers (python3-dev or python3-devel).")
  return()
endif()

set(site ${PROJECT_BINARY_DIR}/python/site-packages)
if(SKBUILD)
  set(installed_site .)
  set(run_path "$ORIGIN/../softacl/lib64")
  set(component COMPONENT wheel)
else()
  set(installed_site python/site-packages)
  set(run_path "$ORIGIN/../../../lib64")
endif()

function(softacl_add_extension target package folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c common/*.c)
  add_library(${target} MODULE ${sources} ${ARGN})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src common ${folder})
  target_include_directories(${target} SYSTEM PRIVATE ${python_include})
  target_link_libraries(${target} PRIVATE softacl Threads::Threads)
  # auditwheel tells glibc from musl by this dependency, even if the module calls nothing of it.
  target_link_options(${target} PRIVATE "LINKER:--push-state,--no-as-needed,-lc,--pop-state")
  target_compile_definitions(${target} PRIVATE Py_LIMITED_API=0x03090000 PY_SSIZE_T_CLEAN
                                               SA_VERSION="${PROJECT_VERSION}")
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
    C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${site}/${package} INSTALL_RPATH ${run_path})
  install(TARGETS ${target} LIBRARY DESTINATION ${installed_site}/${package} ${component})

  file(GLOB files CONFIGURE_DEPENDS ${package}/*.py ${package}/*.pyi ${package}/py.typed)
  install(FILES ${files} DESTINATION ${installed_site}/${package} ${component})
  file(MAKE_DIRECTORY ${site}/${package})
  foreach(path IN LISTS files)
    get_filename_component(name ${path} NAME)
    file(CREATE_LINK ${path} ${site}/${package}/${name} SYMBOLIC)
  endforeach()
endfunction()

file(GLOB inputs generate/*.py acl/*.py ../include/acl/*.h ../include/acl/ops/*.h)
set(stubs top rt mdl media raw)
list(TRANSFORM stubs REPLACE ".+" "${site}/acl/_\\0.pyi")
add_custom_command(OUTPUT functions.c ${stubs} DEPENDS ${inputs}
  COMMAND ${Python_EXECUTABLE} -B -m generate ${PROJECT_SOURCE_DIR}
          ${CMAKE_CURRENT_BINARY_DIR}/functions.c ${site}/acl
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Deriving acl from the headers" VERBATIM)

softacl_add_extension(acl_python acl acl_native functions.c)
softacl_add_extension(softacl_python softacl native)
install(FILES ${stubs} DESTINATION ${installed_site}/acl ${component})
install(FILES pytest_softacl.py DESTINATION ${installed_site} ${component})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/pytest_softacl.py ${site}/pytest_softacl.py SYMBOLIC)

# pytest finds its plug-ins through such a folder. A wheel has its own.
set(metadata ${site}/pytest_softacl-${PROJECT_VERSION}.dist-info)
file(WRITE ${metadata}/METADATA
     "Metadata-Version: 2.1\nName: pytest-softacl\nVersion: ${PROJECT_VERSION}\n")
file(WRITE ${metadata}/entry_points.txt "[pytest11]\nsoftacl = pytest_softacl\n")
if(NOT SKBUILD)
  install(DIRECTORY ${metadata} DESTINATION ${installed_site})
endif()

if(TARGET bench)
  add_dependencies(bench softacl_python acl_python)
endif()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/bin ${site}/softacl/bin SYMBOLIC)
