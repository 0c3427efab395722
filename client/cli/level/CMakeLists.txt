# The readers of level files. They need no gRPC, so they are fuzzed by themselves.
find_package(PNG REQUIRED)
find_package(TinyGLTF CONFIG REQUIRED)
find_package(tinyobjloader CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(ambit_level_files STATIC ${sources})
target_link_libraries(
  ambit_level_files
  PUBLIC ambit_csv
  PRIVATE ambit_wire PNG::PNG TinyGLTF::TinyGLTF tinyobjloader::tinyobjloader_double)
