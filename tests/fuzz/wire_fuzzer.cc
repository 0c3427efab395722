// Reads bytes as each type of message, with ambit's reader and with protobuf's. The two must agree.
#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <string_view>

#include "tests/fuzz/require.h"
#include "tests/wire/agreement.h"
#include "tests/wire/random_encoding.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const auto seed = static_cast<uint32_t>(std::hash<std::string_view>()(bytes));
  for (const ambit::test::MessageType& type : ambit::test::MessageTypes()) {
    const std::string disagreement = type.compare(bytes, seed).disagreement;
    ambit::fuzz::Require(disagreement.empty(), type.descriptor->name() + ": " + disagreement);
  }
  return 0;
}

// Changed bytes are seldom well formed, so one change in four appends a message or starts afresh.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  std::mt19937 random(seed);
  if (random() % 4 != 0) return LLVMFuzzerMutate(data, size, max_size);
  const auto types = ambit::test::MessageTypes();
  const auto& type = *types[random() % types.size()].descriptor;
  const std::string message = ambit::test::RandomEncoding(type, random);
  const size_t kept = random() % 2 == 0 ? size : 0;
  return kept + message.copy(reinterpret_cast<char*>(data) + kept, max_size - kept);
}
