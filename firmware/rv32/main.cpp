// The loader on the GPU's own core: it serves the host's calls, one after another.
#include "firmware/loader/call.h"
#include "firmware/rv32/bare_metal.h"

namespace heddle::firmware {
namespace {

template <class T>
T* at(uint32_t address) {
  return reinterpret_cast<T*>(uintptr_t{address});
}
uint32_t address_of(const volatile void* object) { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(object)); }

Status open_queue(Loader& loader, Platform& platform, Call& call) {
  auto* const queue = static_cast<Queue*>(platform.allocate(sizeof(Queue)));
  const Status status = queue != nullptr ? loader.open(*queue) : Status::kOutOfMemory;
  if (status != Status::kOk) {
    platform.release(queue);
    return status;
  }
  call.queue = address_of(queue);
  call.queue_state = address_of(QueueAccess::state(*queue));
  call.queue_number = queue->number();
  return Status::kOk;
}

Status launch(Loader& loader, Call& call) {
  Refusal refusal;
  const Status status = loader.launch(*at<Queue>(call.queue), call.kernel, call.launch, &call.parameters, refusal);
  call.refusal = {static_cast<uint32_t>(refusal.kind),
                  static_cast<uint32_t>(refusal.relation),
                  address_of(refusal.what),
                  address_of(refusal.limit),
                  refusal.asked,
                  refusal.allowed};
  return status;
}

Status serve(Loader& loader, Platform& platform, Call& call) {
  using Function = Call::Function;
  Queue* const queue = at<Queue>(call.queue);
  const auto bytes = static_cast<size_t>(call.bytes);
  switch (call.function) {
    case Function::kStart: {
      const Status status = loader.start();
      call.capabilities = loader.capabilities();
      return status;
    }
    case Function::kReset:
      return loader.reset();
    case Function::kAllocate:
      return loader.allocate(call.bytes, call.address);
    case Function::kMap:
      return loader.map(call.address, call.bytes, static_cast<MemoryKind>(call.kind));
    case Function::kRelease:
      return loader.release(call.address);
    case Function::kBounceBuffer:
      call.data = address_of(loader.bounce_buffer(bytes));
      return call.data != 0 ? Status::kOk : Status::kOutOfMemory;
    case Function::kWrite:
      return loader.write(call.address, at<void>(call.data), bytes);
    case Function::kLoad:
      return loader.load(at<void>(call.data), bytes, call.kernel);
    case Function::kOpen:
      return open_queue(loader, platform, call);
    case Function::kClose:
      loader.close(*queue);
      platform.release(queue);
      return Status::kOk;
    case Function::kLaunch:
      return launch(loader, call);
    case Function::kCopy:
      return loader.copy(*queue, call.copy);
    case Function::kFill:
      return loader.fill(*queue, call.fill);
    case Function::kFollow:
      return loader.follow(*queue, *at<Queue>(call.other_queue), call.count);
    case Function::kTimestamp:
      return loader.timestamp_at(*queue, call.address);
    case Function::kPause:
      return loader.pause(*queue);
    case Function::kResume:
      loader.resume(*queue);
      return Status::kOk;
    case Function::kService:
      return loader.service(static_cast<uint32_t>(call.count));
  }
  return Status::kRefused;
}

}  // namespace

extern "C" [[noreturn]] void serve_calls() {
  static constinit Call call;
  BareMetal platform;
  Loader loader(platform, platform);
  for (;;) {
    BareMetal::await_call(&call);
    call.status = static_cast<uint32_t>(serve(loader, platform, call));
    call.fault = static_cast<uint32_t>(loader.fault());
  }
}

}  // namespace heddle::firmware
