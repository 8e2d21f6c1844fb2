// The core reports every failure by throwing; it never prints or aborts.
#pragma once

#include <stdexcept>

namespace outskirts {

// Bad input or a damaged model. The message names the cause and, where there is one, the cure.
using InvalidInput = std::invalid_argument;

struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("The progress callback cancelled the call.") {}
};

inline void require(bool condition, const char* message) {
  if (!condition) throw InvalidInput(message);
}

}  // namespace outskirts
