//===- Literal.h - Dense row-major tensors ----------------------*- C++ -*-===//

#ifndef POLLY_TOOLS_BACKEND_LITERAL_H
#define POLLY_TOOLS_BACKEND_LITERAL_H

#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

namespace backend {

enum class ElementType : uint8_t { S8, S16, S32, S64, F32, F64 };

inline bool isFloat(ElementType Type) { return Type >= ElementType::F32; }
unsigned bytesOf(ElementType Type);

template <typename T> constexpr ElementType elementTypeOf() {
  if (std::is_floating_point_v<T>)
    return sizeof(T) == 4 ? ElementType::F32 : ElementType::F64;
  return sizeof(T) == 1   ? ElementType::S8
         : sizeof(T) == 2 ? ElementType::S16
         : sizeof(T) == 4 ? ElementType::S32
                          : ElementType::S64;
}

using Dimensions = std::vector<int64_t>;

struct Shape {
  ElementType Type = ElementType::F32;
  Dimensions Sizes;

  int64_t elements() const;
  bool operator==(const Shape &Other) const {
    return Type == Other.Type && Sizes == Other.Sizes;
  }
  /// Such as `f32[3,4]`.
  std::string str() const;
};

class Literal {
public:
  /// All zeros.
  explicit Literal(Shape Own = {});

  /// \p Values has one for each element.
  template <typename T>
  static Literal of(Dimensions Sizes, const std::vector<T> &Values) {
    Literal Result({elementTypeOf<T>(), std::move(Sizes)});
    if (Result.bytes() != 0)
      std::memcpy(Result.data(), Values.data(), Result.bytes());
    return Result;
  }

  /// \p T is the element type.
  template <typename T> std::vector<T> values() const {
    const auto *First = static_cast<const T *>(data());
    return {First, First + Own.elements()};
  }

  const Shape &shape() const { return Own; }
  size_t bytes() const { return Own.elements() * bytesOf(Own.Type); }
  void *data() { return Lines.data(); }
  const void *data() const { return Lines.data(); }

private:
  struct alignas(64) Line {
    char Bytes[64];
  };
  Shape Own;
  std::vector<Line> Lines;
};

} // namespace backend

#endif
