# What the SDK shares with the engine: the values, their checks, and tracks. They need no Highway.
find_package(absl CONFIG REQUIRED GLOBAL)

cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH core)
file(GLOB sources CONFIGURE_DEPENDS *.cc ${core}/base/checks.cc ${core}/track/*.cc
     ${core}/world/vehicles/track_*.cc)
list(REMOVE_ITEM sources ${core}/track/follow_usual.cc)
add_library(ambit_schema STATIC ${sources})
target_include_directories(ambit_schema PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(ambit_schema PUBLIC cxx_std_20)
target_link_libraries(ambit_schema PUBLIC absl::statusor absl::strings)
# As in the rest of the engine.
target_compile_options(ambit_schema PRIVATE $<$<CONFIG:Release>:-O3> $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
ambit_position_independent(ambit_schema)
