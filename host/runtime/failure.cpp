#include "host/runtime/failure.h"

#include <cstdio>
#include <mutex>
#include <set>
#include <string_view>

namespace heddle::runtime {

void say(const char* severity, const std::string& message) {
  constexpr size_t kMaxWarnings = 100;
  static std::mutex mutex;
  static auto& said = *new std::set<std::string>;  // Never destroyed: the program's own destructors make calls.
  const std::lock_guard lock(mutex);
  const bool warning = std::string_view(severity) == "warning";
  if ((warning && said.size() >= kMaxWarnings) || !said.insert(message).second) return;
  std::fprintf(stderr, "heddle: %s: %s\n", severity, message.c_str());
  if (warning && said.size() == kMaxWarnings) std::fputs("heddle: further warnings are not shown\n", stderr);
}

}  // namespace heddle::runtime
