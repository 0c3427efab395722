# Programs that use the SDK as a game would, and nothing else of ambit.
if(PROJECT_IS_TOP_LEVEL OR AMBIT_BUILD_TESTS)
  add_executable(ambit_skirmish skirmish.cc)
  target_link_libraries(ambit_skirmish PRIVATE ambit::client)
endif()
