#include "host/plugin/load.h"

#include <dlfcn.h>

#include <stdexcept>

namespace heddle::plugin {

void load(const std::string& library, const Registry& registry) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw std::runtime_error(std::string("cannot load the plugin ") + dlerror());
  auto* entry = reinterpret_cast<decltype(&heddle_register)>(dlsym(handle, "heddle_register"));
  if (entry == nullptr) throw std::runtime_error("the plugin " + library + " does not define heddle_register");
  entry(registry);
}

}  // namespace heddle::plugin
