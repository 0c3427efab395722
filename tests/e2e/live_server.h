#pragma once

#include <cstdint>
#include <memory>
#include <ostream>
#include <string>

#include "ambit/client.h"
#include "server/server.h"
#include "tests/harness/subject.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {

enum class Transport : uint8_t { kUnix, kTcp };

inline void PrintTo(Transport transport, std::ostream* out) {
  *out << (transport == Transport::kUnix ? "Unix" : "Tcp");
}

// A real server in this process, on an address of its own. Failures to start or connect throw.
class LiveServer {
 public:
  explicit LiveServer(Transport transport = Transport::kUnix,
                      const core::TickOptions& options = {});

  const std::string& address() const { return options_.listen; }

  // With deadlines long enough for a busy machine.
  Client Connect() const;

  // Each creates the world if need be, and reaches it through the SDK.
  World Open(const std::string& name, const oracle::Settings& settings) const;
  World Open(const std::string& name, int dimensions) const {
    return Open(name, oracle::Settings{dimensions});
  }
  std::unique_ptr<Subject> NewSubject(const std::string& name,
                                      const oracle::Settings& settings) const;
  std::unique_ptr<Subject> NewSubject(const std::string& name, int dimensions) const {
    return NewSubject(name, oracle::Settings{dimensions});
  }

  // Stops, and starts again on the same address with no worlds.
  void Restart();

 private:
  TempDir directory_;
  server::ServerOptions options_;
  std::unique_ptr<server::Server> server_;
};

}  // namespace ambit::test
