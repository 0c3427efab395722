file(GLOB cpp_sources CONFIGURE_DEPENDS cpp/*.cc)
add_executable(ambit_scenarios_cpp ${cpp_sources})
target_link_libraries(ambit_scenarios_cpp PRIVATE ambit::client)


foreach(runner ambit_scenarios_cpp)
  target_include_directories(${runner} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${runner} PRIVATE -O0)
  add_dependencies(${runner} ambit)
endforeach()

set(check ${AMBIT_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/check.py)
set(bin $<TARGET_FILE_DIR:ambit>)
add_test(NAME ScenarioTest.Cpp COMMAND ${check} --alone ${bin} $<TARGET_FILE:ambit_scenarios_cpp>)
ambit_add_python_test(ScenarioTest.WrongAnswersFail check_test.py)
