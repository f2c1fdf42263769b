#include "tools/backend/Literal.h"

namespace backend {

unsigned bytesOf(ElementType Type) {
  constexpr unsigned Bytes[] = {1, 2, 4, 8, 4, 8};
  return Bytes[static_cast<unsigned>(Type)];
}

int64_t Shape::elements() const {
  int64_t Count = 1;
  for (int64_t Size : Sizes)
    Count *= Size;
  return Count;
}

std::string Shape::str() const {
  std::string Text =
      (isFloat(Type) ? "f" : "s") + std::to_string(8 * bytesOf(Type)) + "[";
  for (const int64_t &Size : Sizes)
    Text += (&Size == Sizes.data() ? "" : ",") + std::to_string(Size);
  return Text + "]";
}

Literal::Literal(Shape Own)
    : Own(std::move(Own)), Lines(bytes() / sizeof(Line) + 1) {}

} // namespace backend
