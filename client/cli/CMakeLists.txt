# The ambit command.
find_package(CLI11 CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc commands/*.cc flags/*.cc loadtest/*.cc picture/*.cc)
list(FILTER sources EXCLUDE REGEX "/cli/files\\.cc$") # It is in ambit_csv.
add_executable(ambit ${sources})
set_source_files_properties(
  main.cc PROPERTIES COMPILE_DEFINITIONS AMBIT_VERSION="${PROJECT_VERSION}"
                     # CLI11 is slow to optimise, and runs once.
                     COMPILE_OPTIONS -O0)
target_link_libraries(ambit PRIVATE ambit::client ambit::core ambit_csv ambit_level_files
                                    ambit_server absl::str_format CLI11::CLI11 spdlog::spdlog)
