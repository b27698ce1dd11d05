#include "testbench/sm/memory_port.h"

#include <cstring>

#include "configs/derived.h"
#include "isa/machine/types.h"

namespace heddle::testbench::sm {
namespace {

using model::AccessKind;
using model::kLineBytes;

/// With the same link, and no stages of its own.
Config as_link(Config config) {
  const uint32_t lookup = l1_lookup_cycles(config);
  config.staged = false;
  config.l1_latency = lookup + queue_cycles(config) + fill_cycles(config);
  config.write_buffer_lines = 0;
  return config;
}

}  // namespace

MemoryPort::MemoryPort(const sc_core::sc_module_name& name, const Trace& trace, Observer observer)
    : sc_core::sc_module(name),
      trace_(trace),
      sm_(trace.sm),
      observer_(std::move(observer)),
      link_config_(as_link(sm_.config)),
      link_("link", {link_config_, sm_.site.number, nullptr, sm_.site.instruments}) {
  starts_.bind(link_.starts);
  no_invalidations_.bind(link_.invalidations);
  no_requests_.bind(link_.requests);
  link_.done.bind(done_);
  link_.ready.bind(never_ready_);
  link_.bulk_done.bind(no_bulk_copies_);
  done_.deliver_to<&MemoryPort::receive_done>(this);
}

void MemoryPort::start_launch() {
  starts_.send({0, sm_.run->known_pages});
  local_lines_.clear();
}

void MemoryPort::reset() {
  link_.reset();
  under_way_.clear();
  answered_.clear();
  ordered_lines_.clear();
  outstanding_ = 0;
}

bool MemoryPort::step() {
  const bool was_taken = response_valid_.any();
  outstanding_ -= was_taken ? 1 : 0;
  if (eviction_valid_.any()) send_eviction();
  if (trace_.request_valid.any()) send_request();
  if (link_.next_cycle() <= sm_.now) link_.tick(sm_.now);
  const bool has_room = link_.has_credit(sm_.now);
  has_new_room_ = has_room && !room_.any();
  room_.set(has_room);

  response_valid_.set(!answered_.empty() && response_ready_.any());
  if (response_valid_.any()) {
    answer(*answered_.front());
    answered_.pop_front();
  }
  return was_taken;
}

MemoryPort::Request& MemoryPort::take(AccessKind kind, uint64_t line, uint64_t tag, model::SectorMask sectors) {
  if (sm_.run == nullptr || kind > AccessKind::kAtomic || sectors == 0)
    sm_.twin.violation(sm_.now, "a request belongs to no launch, has an unknown kind, or has no sectors");
  Request& request = under_way_.take();
  request = {};
  request.kind = kind;
  request.line = line;
  request.tag = tag;
  request.sectors = sectors;
  ++outstanding_;
  return request;
}

MemoryPort::Cells MemoryPort::locate(uint64_t line) {
  Cells cells{.physical = line * kLineBytes};
  if (is_local(line)) {
    const auto warp = static_cast<unsigned>(line >> model::L1Cache::kLocalWordBits & 63);
    const uint64_t word = line & model::low_bits(model::L1Cache::kLocalWordBits);
    if (warp >= sm_.layout.blocks * sm_.layout.warps || 4 * word >= sm_.grid().local_bytes())
      sm_.twin.violation(sm_.now, "a request is for local memory that no thread has");
    std::iota(cells.host.begin(), cells.host.end(), local_lines_[line].data());
    cells.physical = model::L1Unit::local_base(sm_.config, sm_.site.number, warp) + word * kLineBytes;
    return cells;
  }
  const isa::Region* region = nullptr;
  for (unsigned byte = 0; byte < kLineBytes; ++byte) {
    const uint64_t address = line * kLineBytes + byte;
    if (region == nullptr || !region->holds(address, 1)) region = sm_.grid().device().memory.find(address, 1);
    if (region == nullptr) continue;
    cells.host[byte] = region->data + (address - region->address);
    cells.physical = region->physical + (address - region->address) - byte;
  }
  return cells;
}

std::unique_ptr<model::StrongAccess> MemoryPort::strong_access(isa::Opcode opcode, unsigned bytes) {
  const bool atomic = opcode == isa::Opcode::kAtomic;
  const uint64_t mode = atomic ? trace_.request_atomic_op.get() : 0;
  const uint64_t type = atomic ? trace_.request_atomic_type.get() : static_cast<uint64_t>(isa::Type::kB8);
  if (type >= isa::kTypeCount) sm_.twin.violation(sm_.now, "an atomic has an unknown type");
  isa::Instruction& operation = operations_[{static_cast<uint64_t>(opcode), mode, type}];
  operation = {.opcode = opcode, .type = static_cast<isa::Type>(type), .mode = static_cast<uint8_t>(mode)};
  const isa::GlobalMemory& memory = sm_.grid().device().memory;
  return std::make_unique<model::StrongAccess>(model::StrongAccess{&operation, &memory, memory.withdrawals(), bytes});
}

std::unique_ptr<model::StrongAccess> MemoryPort::atomic_lanes(const Cells& cells) {
  auto access = strong_access(isa::Opcode::kAtomic, 1U << trace_.request_size.get());
  for (const unsigned lane : model::Members(trace_.request_lanes.get())) {
    const uint64_t offset = trace_.request_offsets.get(lane) & ~uint64_t{access->bytes - 1};
    if (cells.host[offset] == nullptr || cells.host[offset + access->bytes - 1] == nullptr)
      sm_.twin.violation(sm_.now, "an atomic is for memory that does not exist");
    isa::LaneTransfer& transfer = access->lanes.emplace_back(
        isa::LaneTransfer{.cell = cells.host[offset], .physical = cells.physical + offset, .lane = lane});
    for (unsigned word = 0; word < 4; ++word) transfer.data[word] = trace_.request_data.word(32 * word + lane);
    transfer.compare = {transfer.data[2], transfer.data[3]};
  }
  return access;
}

std::unique_ptr<model::StrongAccess> MemoryPort::move_bytes(Request& request, const Cells& cells,
                                                            const std::bitset<kLineBytes>& touched) {
  const bool reads = request.kind == AccessKind::kRead;
  auto access = request.ordered ? strong_access(reads ? isa::Opcode::kLoad : isa::Opcode::kStore, 1) : nullptr;
  for (unsigned byte = 0; byte < kLineBytes; ++byte) {
    if (!touched[byte] || cells.host[byte] == nullptr) continue;
    if (access) {
      access->lanes.push_back(
          {cells.host[byte], cells.physical + byte, {std::to_integer<uint32_t>(request.data[byte])}, {}, byte});
    } else if (reads) {
      request.data[byte] = *cells.host[byte];
    } else {
      *cells.host[byte] = request.data[byte];
    }
  }
  if (reads && !access && !is_local(request.line)) observer_(request.line, request.sectors, request.data, true);
  return access;
}

void MemoryPort::send_eviction() {
  Request& request = take(AccessKind::kWrite, eviction_line_.get(), eviction_tag_.get(), model::kAllSectors);
  if (!is_local(request.line)) sm_.twin.violation(sm_.now, "a global line is written back");
  const Cells cells = locate(request.line);
  std::memcpy(cells.host[0], eviction_data_.words(), kLineBytes);
  send(request, cells, kLineBytes, nullptr);
}

void MemoryPort::send_request() {
  Request& request = take(static_cast<AccessKind>(trace_.request_kind.get()), trace_.request_line.get(), tag_.get(),
                          static_cast<model::SectorMask>(trace_.request_sectors.get()));
  request.returns = returns_.any();
  request.log_bytes = trace_.request_size.get();
  if (request.bytes() > 16) sm_.twin.violation(sm_.now, "a request has an unknown size");
  request.ordered = !is_local(request.line) && (trace_.request_ordered.any() || ordered_lines_.contains(request.line));
  const Cells cells = locate(request.line);
  const unsigned bytes = (one_address_.any() ? 1 : model::count_bits(trace_.request_lanes.get())) * request.bytes();
  if (request.kind == AccessKind::kAtomic) {
    request.ordered = true;
    return send(request, cells, bytes, atomic_lanes(cells));
  }

  std::bitset<kLineBytes> touched;
  if (request.kind == AccessKind::kRead) {
    for (unsigned byte = 0; byte < kLineBytes; ++byte) touched[byte] = (request.sectors & model::sector_of(byte)) != 0;
  } else {
    for (const unsigned lane : model::Members(trace_.request_lanes.get())) {
      const uint64_t offset = trace_.request_offsets.get(lane) & ~uint64_t{request.bytes() - 1};
      for (unsigned byte = 0; byte < request.bytes(); ++byte) {
        touched[offset + byte] = true;
        request.data[offset + byte] =
            static_cast<std::byte>(trace_.request_data.word(byte / 4 * 32 + lane) >> byte % 4 * 8);
      }
    }
  }
  send(request, cells, bytes, move_bytes(request, cells, touched));
}

// It is on the port in the cycle after its look-up.
void MemoryPort::send(Request& request, const Cells& cells, unsigned bytes,
                      std::unique_ptr<model::StrongAccess> strong) {
  model::LineRequest packet{.now = sm_.now - 1,
                            .op = &request,
                            .counters = &sm_.share().counters,
                            .line = model::line_of(cells.physical),
                            .bytes = static_cast<uint16_t>(bytes),
                            .launch = sm_.run->launch.slot,
                            .operations = request.kind == AccessKind::kAtomic ? strong->count_operations() : uint8_t{0},
                            .sectors = request.sectors,
                            .kind = request.kind,
                            .returns_data = request.returns,
                            .strong = std::move(strong)};
  link_.pass_on(packet);
  if (packet.translation_cycles != 0) sm_.share().missed_pages.insert(packet.page);
  if (request.ordered) ++ordered_lines_[request.line];
}

void MemoryPort::receive_done(model::LineDone& done) {
  auto& request = static_cast<Request&>(*done.op);
  answered_.push_back(&request);
  if (!request.ordered) return;
  if (--ordered_lines_[request.line] == 0) ordered_lines_.erase(request.line);
  if (request.kind == AccessKind::kAtomic && request.returns) request.found = done.strong->lanes;
  if (request.kind != AccessKind::kRead) return;
  for (const isa::LaneTransfer& lane : done.strong->lanes)
    request.data[lane.lane] = static_cast<std::byte>(lane.data[0]);
}

void MemoryPort::answer(Request& request) {
  if (request.ordered && request.kind == AccessKind::kRead)
    observer_(request.line, request.sectors, request.data, false);
  // An atomic's lanes may have found different values in one place, so they come side by side.
  for (const isa::LaneTransfer& lane : request.found) {
    LineData version{};
    std::memcpy(&version[lane.physical % kLineBytes], lane.data.data(), request.bytes());
    observer_(request.line, model::sector_of(lane.physical), version, false);
    std::memcpy(&request.data[lane.lane * request.bytes() % kLineBytes], lane.data.data(), request.bytes());
  }
  response_tag_.set(request.tag);
  std::memcpy(response_data_.words(), request.data.data(), kLineBytes);
  under_way_.give_back(request);
}

}  // namespace heddle::testbench::sm
