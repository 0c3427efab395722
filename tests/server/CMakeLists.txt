ambit_add_test(session_test SOURCES *_test.cc LIBRARIES ambit_session ambit_messages ambit_test_support)
