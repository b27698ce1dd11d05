#include "testbench/core/twin_kind.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace heddle::testbench {

TwinKind::TwinKind(UnitPlan unit_plan) : plan(std::move(unit_plan)) {
  for (const std::string& path : plan.libraries) {
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = library != nullptr ? dlsym(library, abi::kMakeModel) : nullptr;
    if (entry == nullptr) {
      throw std::runtime_error(fmt::format("cannot load the twin of {}: {}\nhelp: delete {} to have it built again",
                                           plan.unit, dlerror(), path));
    }
    variants.push_back(reinterpret_cast<abi::MakeModel>(entry));
  }
}

bool TwinKind::stands_in_for(unsigned instance) const {
  return plan.instances.empty() || std::ranges::count(plan.instances, instance) != 0;
}

}  // namespace heddle::testbench
