#include "client/c/src/boundary.h"

#include <exception>
#include <new>
#include <string>

#include "ambit/c/keys.h"
#include "client/cpp/src/checks.h"

namespace ambit::c {
namespace {

thread_local std::string last_error;

ambit_code Record(Code code, std::string_view message) noexcept {
  try {
    last_error = message;
  } catch (const std::bad_alloc&) {
    last_error.clear();
  }
  return static_cast<ambit_code>(code);
}

}  // namespace

void Refuse(std::string_view field, std::string_view cause) {
  throw internal::Invalid(field, cause);
}

void RefuseKind(int32_t kind) {
  Refuse("kind", std::to_string(kind) + " is not one that this call takes");
}

ambit_code RecordError() noexcept {
  try {
    throw;
  } catch (const Status& status) {
    return Record(status.code(), status.message());
  } catch (const std::bad_alloc&) {
    return Record(Code::kResourceExhausted, "out of memory");
  } catch (const std::exception& error) {
    return Record(Code::kInternal, error.what());
  } catch (...) {
    return Record(Code::kInternal, "an unknown exception");
  }
}

}  // namespace ambit::c

const char* ambit_last_error() { return ambit::c::last_error.c_str(); }
const char* ambit_version() { return AMBIT_LIBRARY_VERSION; }

const char* ambit_key_name(ambit_key key) {
  switch (key) {
#include "key_names.inc"
    default:
      return nullptr;
  }
}
