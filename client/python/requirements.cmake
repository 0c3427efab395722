# Names everything that the build lacks at once, since pip's user sees only the end of a long log.
set(missing)

macro(require kind package)
  cmake_language(CALL find_${kind} found_${package} NAMES ${ARGN})
  if(NOT found_${package})
    list(APPEND missing ${package})
  endif()
endmacro()

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(C CXX)
else()
  list(APPEND missing g++)
endif()

require(program pkg-config pkg-config pkgconf)
require(program protobuf-compiler protoc)
require(program protobuf-compiler-grpc grpc_cpp_plugin)
require(file libprotobuf-dev google/protobuf/message.h)
require(file libgrpc++-dev grpcpp/grpcpp.h)
require(file libabsl-dev absl/base/config.h)

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "Building ambit needs packages that are missing. On Debian or Ubuntu:\n"
                      "  apt-get install ${missing}\n"
                      "Or install ambit from a wheel, which needs none of them.")
endif()
