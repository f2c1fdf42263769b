#include "polly/support/IslText.h"

#include "llvm/ADT/StringExtras.h"
#include "isl/stream.h"

using namespace llvm;

namespace polly::isl {

constexpr unsigned MaxLength = 16384, MaxNesting = 32, MaxDigits = 19,
                   MaxPrefixes = 64;

static Reason badText(const Twine &Problem) {
  return {ReasonKind::BadInput, Problem.str()};
}

static std::optional<Reason> screen(StringRef Text) {
  if (Text.size() > MaxLength)
    return badText("is longer than " + Twine(MaxLength) + " characters");
  unsigned Depth = 0, Digits = 0;
  for (char C : Text) {
    // A power or a comment could hide anything from these limits.
    if ((!isPrint(C) && !isSpace(C)) || StringRef("^#\"").contains(C))
      return badText("has a character that is not allowed (byte " +
                     Twine(unsigned(uint8_t(C))) + ")");
    Depth += StringRef("([{").contains(C);
    Depth -= Depth > 0 && StringRef(")]}").contains(C);
    Digits = isDigit(C) ? Digits + 1 : 0;
    if (Depth > MaxNesting)
      return badText("is nested more than " + Twine(MaxNesting) + " deep");
    if (Digits > MaxDigits)
      return badText("has a number of more than " + Twine(MaxDigits) +
                     " digits");
  }
  std::string Lower = Text.lower();
  unsigned Prefixes = 0;
  for (StringRef Prefix : {"not", "!", "?", "exists", "implies", "=>"})
    Prefixes += StringRef(Lower).count(Prefix);
  if (Prefixes > MaxPrefixes)
    return badText("has more than " + Twine(MaxPrefixes) +
                   " negations, choices and quantifiers");
  return std::nullopt;
}

template <typename T>
static Result<Handle<T>> parse(isl_ctx *Ctx, StringRef Text,
                               T *(*Read)(isl_stream *), const char *What) {
  if (std::optional<Reason> Why = screen(Text))
    return *Why;
  std::string Terminated = Text.str();
  isl_stream *Stream = isl_stream_new_str(Ctx, Terminated.c_str());
  Handle<T> Object(Stream ? Read(Stream) : nullptr);
  bool IsWhole = Object && isl_stream_is_empty(Stream);
  // Freeing a stream frees only one of the tokens that an error left behind.
  isl_stream_flush_tokens(Stream);
  isl_stream_free(Stream);
  if (isl_ctx_last_error(Ctx) == isl_error_quota)
    return badText("takes too much work to read");
  if (!IsWhole)
    return badText(Twine("is no isl ") + What);
  return Object;
}

Result<Set> parseSet(isl_ctx *Ctx, StringRef Text) {
  return parse(Ctx, Text, isl_stream_read_set, "set");
}

Result<Map> parseMap(isl_ctx *Ctx, StringRef Text) {
  return parse(Ctx, Text, isl_stream_read_map, "map");
}

Result<Set> parseParameters(isl_ctx *Ctx, StringRef Text) {
  Result<Set> Parsed = parseSet(Ctx, Text);
  if (Parsed && keep(isl_set_is_params, *Parsed) != isl_bool_true)
    return badText("is no set of parameters, such as [n] -> { : n > 0 }");
  return Parsed;
}

} // namespace polly::isl
