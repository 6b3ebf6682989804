# How other projects find an installation: find_package(softacl) and pkg-config. Both files find
# the prefix from their own place, so it may move.

include(CMakePackageConfigHelpers)

# Under share, because CMake on Debian does not look in lib64.
install(EXPORT softacl NAMESPACE softacl:: FILE softaclTargets.cmake
        DESTINATION share/cmake/softacl)
install(FILES cmake/softaclConfig.cmake DESTINATION share/cmake/softacl)
# A later release runs every program that an earlier one did.
write_basic_package_version_file(softaclConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/softaclConfigVersion.cmake DESTINATION share/cmake/softacl)

configure_file(cmake/softacl.pc.in softacl.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/softacl.pc DESTINATION lib64/pkgconfig)
