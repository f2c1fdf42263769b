#include "polly/exchange/JsonText.h"

#include "polly/exchange/Files.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;

namespace polly {

/// LLVM's parser recurses once for each level.
static std::optional<Reason> checkNesting(StringRef Text) {
  constexpr unsigned MaxDepth = 64;
  unsigned Depth = 0;
  bool IsInString = false;
  for (size_t Place = 0; Place < Text.size(); ++Place) {
    char C = Text[Place];
    IsInString ^= C == '"';
    if (IsInString) {
      Place += C == '\\';
      continue;
    }
    Depth += C == '[' || C == '{';
    Depth -= Depth > 0 && (C == ']' || C == '}');
    if (Depth > MaxDepth)
      return Reason{
          ReasonKind::BadInput,
          "line " + std::to_string(Text.take_front(Place).count('\n') + 1) +
              ": it is nested more than " + std::to_string(MaxDepth) + " deep"};
  }
  return std::nullopt;
}

Result<std::string> decodeText(StringRef Contents) {
  std::string Text;
  ArrayRef<char> Bytes(Contents.data(), Contents.size());
  if (!hasUTF16ByteOrderMark(Bytes)) {
    Contents.consume_front("\xEF\xBB\xBF");
    Text = asUnicode(Contents);
  } else if (!convertUTF16ToUTF8String(Bytes, Text)) {
    return Reason{ReasonKind::BadInput, "it starts as UTF-16, but is not"};
  }
  return Text;
}

Result<json::Value> parseJSON(StringRef Contents) {
  Result<std::string> Decoded = decodeText(Contents);
  if (!Decoded)
    return Decoded.reason();
  const std::string &Text = *Decoded;
  if (StringRef(Text).trim().empty())
    return Reason{ReasonKind::BadInput, "it is empty"};
  if (std::optional<Reason> Why = checkNesting(Text))
    return *Why;
  Expected<json::Value> Parsed = json::parse(Text);
  if (!Parsed)
    return Reason{ReasonKind::BadInput,
                  "it is no JSON: " + toString(Parsed.takeError())};
  return std::move(*Parsed);
}

} // namespace polly
