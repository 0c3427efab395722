// What the examples share. In them, any failure is an exception that ends the program.
#pragma once

#include <exception>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "ambit/client.h"

namespace example {

// The SDK takes any type with members x and y as a point.
struct Vec2 {
  double x = 0;
  double y = 0;
};

inline void Require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

inline void Check(const ambit::Status& status) { Require(status.ok(), status.message()); }

template <typename T>
T Checked(ambit::Result<T> result) {
  Check(result.status());
  return *std::move(result);
}

inline ambit::Answer Checked(ambit::Answer answer) {
  Check(answer.status);
  return answer;
}

// A game's world, and the tick that it is filling.
class Game {
 protected:
  explicit Game(ambit::World world) : world_(std::move(world)), tick_(world_.NewTick()) {}

  // Sends the writes made so far, with one query, which sees them. The answers last until the next.
  ambit::Answers Ask(const ambit::Query& query) {
    const ambit::QueryTicket ticket = Checked(tick_.Ask(query));
    const ambit::Answers answers = reply_.emplace(Checked(world_.Run(tick_)))[ticket];
    tick_.Clear();
    Check(answers.status());
    return answers;
  }

  ambit::World world_;
  ambit::Tick tick_;

 private:
  std::optional<ambit::Reply> reply_;
};

// Each returns the exit code.
inline int ShowUsage(const char* usage) {
  std::cerr << "Usage: " << usage << "\nADDR is that of `ambit serve`: host:port or unix:PATH.\n";
  return 2;
}

template <typename Program>
int Run(const char* name, Program program) {
  try {
    program();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << name << ": " << error.what() << '\n';
    return 1;
  }
}

}  // namespace example
