# What `cmake --install` installs, and the Debian package of it. See docs/install.md.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/ambit)

# Installs ambit_<part> as ambit::<part>, with the headers in `source` and any targets that it needs.
function(ambit_install_part part source destination)
  set_target_properties(ambit_${part} PROPERTIES EXPORT_NAME ${part})
  install(TARGETS ambit_${part} ${ARGN} EXPORT ambit-${part} INCLUDES DESTINATION ${destination})
  install(EXPORT ambit-${part} NAMESPACE ambit:: DESTINATION ${package_directory})
  install(DIRECTORY ${source} DESTINATION ${destination} FILES_MATCHING PATTERN *.h)
endfunction()

install(TARGETS ambit_schema EXPORT ambit-schema)
install(EXPORT ambit-schema NAMESPACE ambit:: DESTINATION ${package_directory})
ambit_install_part(c client/c/include/ambit ${CMAKE_INSTALL_INCLUDEDIR})
ambit_install_part(client client/cpp/include/ambit ${CMAKE_INSTALL_INCLUDEDIR} ambit_wire)
if(TARGET ambit_core)
  ambit_install_part(core core ${CMAKE_INSTALL_INCLUDEDIR}/ambit-core)
endif()
if(TARGET ambit)
  install(TARGETS ambit)
endif()
install(DIRECTORY proto/ambit DESTINATION ${CMAKE_INSTALL_DATADIR}/ambit/proto)

write_basic_package_version_file(ambit-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/ambit-config.cmake ${PROJECT_BINARY_DIR}/ambit-config-version.cmake
        DESTINATION ${package_directory})

file(RELATIVE_PATH libdir_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/ambit.pc.in ambit.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ambit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The ambit authors")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Spatial query server for games")
  set(CPACK_PACKAGE_DESCRIPTION "The ambit command, the C and C++ SDKs, and the engine as a library.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # What find_package(ambit) looks for. gRPC's own config file requires the two compilers.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
      "libabsl-dev, libgrpc++-dev, libhwy-dev, libprotobuf-dev, pkg-config, protobuf-compiler, protobuf-compiler-grpc")
  include(CPack)
endif()
