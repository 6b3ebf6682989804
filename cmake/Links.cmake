# The names under which Ascend programs look for the toolkit. Each is a relative symbolic link to
# the one real library: copies would each have their own state, and absolute links could not move.

function(softacl_make_links root)
  get_filename_component(root "${root}" ABSOLUTE)
  set(soname libsoftacl.so.1)
  file(MAKE_DIRECTORY "${root}/lib64/stub")

  foreach(name ascendcl acl_rt acl_mdl nnopbase opapi opapi_nn opapi_math acl_dvpp acl_cblas
               acl_op_compiler ascend_hal)
    file(CREATE_LINK ${soname} "${root}/lib64/lib${name}.so" SYMBOLIC)
    file(CREATE_LINK ../${soname} "${root}/lib64/stub/lib${name}.so" SYMBOLIC)
  endforeach()
  # Programs put the stub folder in their run path, and then look for the soname there.
  file(CREATE_LINK ../${soname} "${root}/lib64/stub/${soname}" SYMBOLIC)

  foreach(package runtime acllib compiler atc)
    file(MAKE_DIRECTORY "${root}/${package}")
    foreach(folder include lib64)
      file(CREATE_LINK ../${folder} "${root}/${package}/${folder}" SYMBOLIC)
    endforeach()
  endforeach()

  # Older instructions put this folder on Python's path.
  file(MAKE_DIRECTORY "${root}/python/site-packages" "${root}/pyACL/python/site-packages")
  file(CREATE_LINK ../../../python/site-packages "${root}/pyACL/python/site-packages/acl" SYMBOLIC)
endfunction()
