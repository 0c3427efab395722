ambit_add_test(sdk_test SOURCES *.cc LIBRARIES ambit::client ambit_server ambit_session ambit_stubs
               ambit_test_support)
set_source_files_properties(plain_game.cc PROPERTIES COMPILE_OPTIONS "-fno-exceptions;-fno-rtti")
