// Turns commands into calls of the SDK's builders.
#pragma once

#include <map>
#include <string>

#include "ambit/client.h"
#include "tests/scenarios/cpp/command.h"

namespace ambit::scenarios {

class Regions {
 public:
  void Define(const Command& command);

  const Region& Get(const std::string& name) const;
  const Shape& GetShape(const std::string& name) const { return shapes_.at(name); }

 private:
  std::map<std::string, Shape> shapes_;
  std::map<std::string, Region> others_;
};

Query MakeQuery(const Command& command, const Regions& regions);
Pairs MakePairs(const Command& command, const Regions& regions);
Fields MakeFields(const Command& command);
WatchSpec MakeWatchSpec(const Command& command, const Regions& regions);

// Throws if the command is not a write.
Status Write(const Command& command, Tick& tick);

}  // namespace ambit::scenarios
