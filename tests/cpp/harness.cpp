// Runs the tests whose names contain the argument, or all of them.
#include "harness.hpp"

#include <cstdio>
#include <map>

#include "outskirts/simd/kernels.hpp"

namespace outskirts {
namespace {

auto& tests() {
  static std::map<std::string, void (*)()> registered;
  return registered;
}

// Not a std::exception, so that no test can mistake it for the error that it expects.
struct Failure {
  std::string message;
};

std::string failure_of(void (*body)()) {
  try {
    body();
  } catch (const Failure& failure) {
    return failure.message;
  } catch (const std::exception& error) {
    return std::string("threw: ") + error.what();
  }
  return "";
}

}  // namespace

Test::Test(const char* name, void (*body)()) { tests()[name] = body; }

void check(bool holds, const char* text, const char* file, int line) {
  if (!holds) throw Failure{std::string(file) + ":" + std::to_string(line) + ": " + text};
}

}  // namespace outskirts

int main(int count, char** arguments) {
  int passed = 0, failed = 0;
  for (const auto& [name, body] : outskirts::tests()) {
    if (count > 1 && name.find(arguments[1]) == std::string::npos) continue;
    const std::string failure = outskirts::failure_of(body);
    ++(failure.empty() ? passed : failed);
    if (!failure.empty()) std::printf("FAILED %s\n  %s\n", name.c_str(), failure.c_str());
  }
  std::printf("Core tests with %s kernels: %d ok, %d not ok\n", outskirts::simd::kernels().name,
              passed, failed);
  return failed > 0 || passed == 0;
}
