find_package(PNG REQUIRED)
ambit_add_test(ambit_cli_test SOURCES *.cc LIBRARIES ambit_test_support ambit::client
                                                     absl::strings PNG::PNG)
target_compile_definitions(
  ambit_cli_test
  PRIVATE AMBIT_BINARY="$<TARGET_FILE:ambit>"
          AMBIT_SKIRMISH_BINARY="$<TARGET_FILE:ambit_skirmish>"
          AMBIT_ZONE_BINARY="$<TARGET_FILE:ambit_zone>"
          AMBIT_GATEWAY_BINARY="$<TARGET_FILE:ambit_gateway>"
          AMBIT_COVER_BINARY="$<TARGET_FILE:ambit_cover>"
          AMBIT_RACE_BINARY="$<TARGET_FILE:ambit_race>")
add_dependencies(ambit_cli_test ambit ambit_skirmish ambit_zone ambit_gateway ambit_race
                 ambit_cover)
