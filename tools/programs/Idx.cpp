#include "tools/programs/Idx.h"

#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace programs {

absl::StatusOr<IdxTensor> parseIdx(StringRef Contents,
                                   const std::string &Name) {
  auto Invalid = [&](const std::string &Why) {
    return absl::InvalidArgumentError(Name + ": " + Why);
  };
  constexpr char UnsignedBytes = 8;
  if (Contents.starts_with("\x1f\x8b"))
    return Invalid("it is compressed; run gunzip on it first");
  if (Contents.size() < 4 || Contents[0] != 0 || Contents[1] != 0)
    return Invalid("it is not an IDX file");
  if (Contents[2] != UnsignedBytes)
    return Invalid("its elements are not unsigned bytes");
  size_t Rank = static_cast<uint8_t>(Contents[3]);
  if (Rank == 0 || Contents.size() < 4 + 4 * Rank)
    return Invalid("its header has no sizes, or is cut short");

  IdxTensor Tensor;
  uint64_t Count = 1;
  for (size_t D = 0; D < Rank; ++D) {
    Tensor.Sizes.push_back(
        support::endian::read32be(Contents.data() + 4 + 4 * D));
    Count = SaturatingMultiply<uint64_t>(Count, Tensor.Sizes.back());
  }
  Contents = Contents.drop_front(4 + 4 * Rank);
  if (Count != Contents.size())
    return Invalid("its header promises " + std::to_string(Count) +
                   " bytes of data, but " + std::to_string(Contents.size()) +
                   " follow");
  Tensor.Bytes.assign(Contents.bytes_begin(), Contents.bytes_end());
  return Tensor;
}

absl::StatusOr<std::string> readFile(const std::string &Path) {
  constexpr uint64_t Largest = uint64_t(2) << 30;
  if (uint64_t Size = 0; !sys::fs::file_size(Path, Size) && Size > Largest)
    return absl::InvalidArgumentError(Path + ": it is larger than 2 GB");
  ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Path);
  if (!File)
    return absl::NotFoundError(Path + ": " + File.getError().message());
  return (*File)->getBuffer().str();
}

absl::StatusOr<IdxTensor> readIdx(const std::string &Path) {
  absl::StatusOr<std::string> Contents = readFile(Path);
  if (!Contents.ok())
    return Contents.status();
  return parseIdx(*Contents, Path);
}

} // namespace programs
