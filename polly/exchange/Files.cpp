#include "polly/exchange/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace polly {

std::string asFileName(StringRef Text, size_t Shown) {
  constexpr size_t Longest = 180;
  std::string Name = Text.take_front(std::min(Shown, Longest)).str();
  for (char &C : Name)
    if (!isAlnum(C) && !StringRef("_.%-").contains(C))
      C = '_';
  // Neither a hidden file, nor a parent folder, nor an option.
  if (!Name.empty() && (Name[0] == '.' || Name[0] == '-'))
    Name[0] = '_';
  return Name == Text
             ? Name
             : Name + "." + utohexstr(xxh3_64bits(Text), /*LowerCase=*/true);
}

Error writeFile(const std::string &Path, StringRef Contents) {
  // Renaming over a device or a link would replace it, not write to it.
  sys::fs::file_type Kind = sys::fs::get_file_type(Path, /*Follow=*/false);
  if (is_contained(
          {sys::fs::file_type::regular_file, sys::fs::file_type::status_error},
          Kind))
    return writeToOutput(Path, [&](raw_ostream &OS) {
      OS << Contents;
      return Error::success();
    });
  std::error_code Problem;
  raw_fd_ostream OS(Path, Problem);
  if (!Problem) {
    OS << Contents;
    OS.flush();
    Problem = OS.error();
    OS.clear_error();
  }
  return Problem ? createFileError(Path, Problem) : Error::success();
}

std::string asUnicode(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

} // namespace polly
