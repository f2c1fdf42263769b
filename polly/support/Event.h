//===- Event.h - What a flag needs in order to act --------------*- C++ -*-===//

#ifndef POLLY_SUPPORT_EVENT_H
#define POLLY_SUPPORT_EVENT_H

#include <bitset>
#include <cstdint>

namespace polly {

/// Something that happened at least once in a module.
enum class Event : uint8_t {
  Nest,
  SelectedRegion,
  Model,
  NarrowedContext,
  Schedule,
  Plan,
  SchedulerRun,
  Code,
  Tiles,
  Jam,
  Vectors,
  Math,
  Kernel,
  Threads,
  Picture,
  UnknownCache,
  Offload,
  /// A flag that needs this always acts.
  Always,
};

class Events {
public:
  void note(Event E, bool HasHappened = true) {
    if (HasHappened)
      Seen.set(static_cast<size_t>(E));
  }
  bool has(Event E) const {
    return E == Event::Always || Seen[static_cast<size_t>(E)];
  }

private:
  std::bitset<static_cast<size_t>(Event::Always) + 1> Seen;
};

} // namespace polly

#endif
