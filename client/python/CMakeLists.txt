# What pip runs, through pyproject.toml: it puts libambit_c.so in the package.
cmake_minimum_required(VERSION 3.25)
project(ambit_python LANGUAGES NONE)

set(AMBIT_LIBRARY "" CACHE FILEPATH "A libambit_c.so that is already built")
add_custom_target(ambit_python)

if(AMBIT_LIBRARY)
  file(REAL_PATH ${AMBIT_LIBRARY} library)
else()
  include(requirements.cmake)
  add_subdirectory(../.. ambit EXCLUDE_FROM_ALL)
  add_dependencies(ambit_python ambit_c)
  set(library $<TARGET_FILE:ambit_c>)
endif()

install(PROGRAMS ${library} DESTINATION ambit RENAME libambit_c.so COMPONENT python)
