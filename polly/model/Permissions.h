//===- Permissions.h - What a fast version may use --------------*- C++ -*-===//

#ifndef POLLY_MODEL_PERMISSIONS_H
#define POLLY_MODEL_PERMISSIONS_H

#include <cstdint>

namespace polly {

/// Where scratch memory comes from, beyond the little that a frame may hold.
enum class ScratchKind : uint8_t {
  /// Mapped blocks, which are cached without a lock. The heap, if the program
  /// turns out to have no `mmap`.
  Mapped,
  /// `malloc`, or the host's allocator.
  Heap,
  /// One block in the module's data, which one call at a time can have.
  Static,
  Stack,
  None,
};

/// Whether plans must fit SmallScratchBytes.
constexpr bool isSmall(ScratchKind Kind) { return Kind >= ScratchKind::Static; }

constexpr int64_t SmallScratchBytes = 14 << 10;

/// For a kind that isSmall. A static block also has what would not fit a frame.
constexpr int64_t mostBytesOf(ScratchKind Kind) {
  return Kind == ScratchKind::Static ? 2 * SmallScratchBytes
                                     : SmallScratchBytes;
}

/// The buffers that a frame holds unless the user asks for the stack.
constexpr int64_t FrameScratchBytes = 512;

/// What the source and its surroundings let a fast version use.
struct Permissions {
  bool Vectors = true, Unrolling = true, Threads = true, Device = true;
  /// Whether calls may be timed, and whether versions may then be swapped.
  bool Clock = false, Trials = false;
  ScratchKind Scratch = ScratchKind::Heap;
};

} // namespace polly

#endif
