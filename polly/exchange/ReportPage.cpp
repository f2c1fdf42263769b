#include "polly/Report.h"

#include "polly/exchange/Files.h"
#include "polly/exchange/Phrases.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace polly {

namespace {

constexpr const char *Head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark }
body { font: 15px/1.45 system-ui, sans-serif; margin: 2em auto; max-width: 90em; padding: 0 1em; overflow-wrap: anywhere }
section { border-left: 5px solid #c80; margin: 2em 0; padding-left: 1em }
section.optimized { border-color: #2a6 }
h2 { font-size: 1.05em; margin-bottom: 0 }
h3 { font-size: 1em; margin: .5em 0 .2em }
.sides { display: grid; gap: 0 1em; grid-template-columns: repeat(auto-fit, minmax(min(28em, 100%), 1fr)) }
.sides > div { min-width: 0 }
pre { background: #8882; font-size: 13px; margin: 0; overflow-x: auto; padding: .7em }
mark { background: #fb05; color: inherit }
dl { display: grid; gap: .1em 1em; grid-template-columns: max-content 1fr }
dt { opacity: .7 }
dd { margin: 0 }
</style>
)";

std::string escaped(StringRef Text) {
  std::string Html;
  raw_string_ostream OS(Html);
  printHTMLEscaped(asUnicode(Text), OS);
  erase(Html, '\0');
  return Html;
}

/// The lines of source files, each read once.
class Sources {
public:
  /// Empty if the file cannot be read.
  ArrayRef<StringRef> linesOf(const NestReport &Nest) {
    constexpr uint64_t MaxBytes = uint64_t(64) << 20;
    SmallString<128> Path(sys::path::is_absolute(Nest.File) ? ""
                                                            : Nest.Directory);
    sys::path::append(Path, Nest.File);
    auto [Entry, IsNew] = Files.try_emplace(Path);
    auto &[Buffer, Lines] = Entry->second;
    sys::fs::file_status Status;
    if (IsNew && !sys::fs::status(Path, Status) &&
        sys::fs::is_regular_file(Status) && Status.getSize() <= MaxBytes)
      if (auto Contents = MemoryBuffer::getFile(Path))
        (Buffer = std::move(*Contents))->getBuffer().split(Lines, '\n');
    return Lines;
  }

private:
  StringMap<std::pair<std::unique_ptr<MemoryBuffer>, SmallVector<StringRef>>>
      Files;
};

void writeSource(raw_ostream &OS, const NestReport &Nest, Sources &Files) {
  constexpr size_t MostLines = 200;
  ArrayRef<StringRef> Lines = Files.linesOf(Nest);
  if (Nest.Line == 0 || Nest.Line > Lines.size()) {
    OS << (Nest.Line == 0 ? "<p>Compile with -g to see the source.</p>"
                          : "<p>The source file could not be read.</p>");
    return;
  }
  OS << "<pre>";
  size_t Last =
      std::min<size_t>({Nest.LastLine, Lines.size(), Nest.Line + MostLines});
  for (size_t Line = Nest.Line; Line <= Last; ++Line) {
    std::string Text = escaped(Lines[Line - 1].rtrim());
    bool IsCause = any_of(Nest.Obstacles,
                          [&](const Obstacle &O) { return O.Line == Line; });
    OS << formatv("{0,4}  ", Line)
       << (IsCause ? "<mark>" + Text + "</mark>" : Text) << "\n";
  }
  OS << (Last < Nest.LastLine ? "      ...\n" : "") << "</pre>";
}

void writeNest(raw_ostream &OS, const NestReport &Nest, Sources &Files) {
  OS << (Nest.isOptimized() ? "<section class=\"optimized\">" : "<section>")
     << "\n<h2>" << escaped(placeOf(Nest)) << "</h2>\n<p>"
     << escaped(verdictOf(Nest))
     << "</p>\n<div class=\"sides\">\n<div><h3>Source</h3>";
  writeSource(OS, Nest, Files);
  OS << "</div>\n";
  if (Nest.isOptimized())
    OS << "<div><h3>New loops</h3><pre>" << escaped(Nest.NewLoops)
       << "</pre></div>\n";
  OS << "</div>\n<dl>\n";
  for (const auto &[Label, Fact] : factsOf(Nest))
    OS << "<dt>" << Label << "</dt><dd>" << escaped(Fact) << "</dd>\n";
  OS << "</dl>\n</section>\n";
}

} // namespace

std::string toHTML(const Report &R) {
  std::string Page;
  raw_string_ostream OS(Page);
  std::string Title = "Loops of " + escaped(R.Module);
  OS << Head << "<title>" << Title << "</title>\n<h1>" << Title << "</h1>\n<p>"
     << count_if(R.Nests,
                 [](const NestReport &Nest) { return Nest.isOptimized(); })
     << " of " << R.Nests.size() << " nests were optimized.</p>\n";
  for (const std::string &Message :
       concat<const std::string>(R.Errors, R.Notices))
    OS << "<p><mark>" << escaped(Message) << "</mark></p>\n";
  Sources Files;
  for (const NestReport &Nest : R.Nests)
    writeNest(OS, Nest, Files);
  OS << "</html>\n";
  return Page;
}

} // namespace polly
