# A game outside the checkout. The test copies it there, and adds the starts from the docs.
cmake_minimum_required(VERSION 3.25)
project(game LANGUAGES C CXX)

if(AMBIT_CHECKOUT)
  add_subdirectory(${AMBIT_CHECKOUT} ambit EXCLUDE_FROM_ALL)
else()
  find_package(ambit 0.1 REQUIRED)
  add_executable(engine engine.cc)
  target_link_libraries(engine PRIVATE ambit::core)
endif()

add_executable(cpp_start start.cc)
target_link_libraries(cpp_start PRIVATE ambit::client)
add_executable(c_start start.c)
target_link_libraries(c_start PRIVATE ambit::c)
