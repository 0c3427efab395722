add_executable(ambit_c_calls main.c refusals.c sessions.c)
set_target_properties(ambit_c_calls PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(ambit_c_calls PRIVATE -O0 -pedantic)
target_link_libraries(ambit_c_calls PRIVATE ambit::c)
ambit_add_python_test(CTest.Calls calls_test.py)
set_property(TEST CTest.Calls APPEND PROPERTY ENVIRONMENT AMBIT_CALLS=$<TARGET_FILE:ambit_c_calls>)

# The rest is about the library as it is shipped.
if(AMBIT_SANITIZE)
  return()
endif()

add_executable(ambit_c_own_messages own_messages.cc)
set_target_properties(ambit_c_own_messages PROPERTIES ENABLE_EXPORTS ON)
target_compile_options(ambit_c_own_messages PRIVATE -O0)
target_link_libraries(ambit_c_own_messages PRIVATE ambit_messages ambit::c)

ambit_add_python_test(CTest.Library library_test.py)
set_property(TEST CTest.Library APPEND PROPERTY ENVIRONMENT AMBIT_LIBRARY=$<TARGET_FILE:ambit_c>
                                                AMBIT_PROTOBUF=${Protobuf_LIBRARY_RELEASE})

ambit_add_python_test(CTest.Generated generated_test.py)
