# The C interface: one shared library, which exports only ambit_*.
file(GLOB sources CONFIGURE_DEPENDS src/*.cc)
add_library(ambit_c SHARED ${sources})
add_library(ambit::c ALIAS ambit_c)
set_target_properties(
  ambit_c PROPERTIES SOVERSION 1 SYSTEM ON LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                     LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(
  ambit_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(ambit_c PRIVATE -fexceptions)
# A handle is defined in one source, which GCC takes for a header when sources are compiled together.
target_compile_options(ambit_c PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
ambit_position_independent(ambit_c)
set_source_files_properties(
  src/boundary.cc PROPERTIES COMPILE_DEFINITIONS AMBIT_LIBRARY_VERSION="${PROJECT_VERSION}")
# It is never unloaded, because gRPC's threads outlive every handle.
target_link_options(
  ambit_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--as-needed
  LINKER:-z,nodelete)

# The cases of ambit_key_name(). Only the keys are in decimal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/ambit/c/keys.h)
file(STRINGS include/ambit/c/keys.h keys REGEX "^  AMBIT_[A-Z_]+ = [0-9]+,")
foreach(key IN LISTS keys)
  string(REGEX REPLACE "^  AMBIT_([A-Z_]+).*" "\\1" key "${key}")
  string(TOLOWER ${key} name)
  string(APPEND cases "case AMBIT_${key}: return \"${name}\";\n")
endforeach()
file(CONFIGURE OUTPUT key_names.inc CONTENT "${cases}")

target_link_libraries(ambit_c PRIVATE ambit::client)
# A sanitizer's runtime is in the program.
if(NOT AMBIT_SANITIZE)
  target_link_options(ambit_c PRIVATE LINKER:-z,defs)
endif()
