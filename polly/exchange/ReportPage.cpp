#include "polly/Report.h"

#include "polly/exchange/Files.h"
#include "polly/exchange/MergeReports.h"
#include "polly/exchange/Phrases.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include <set>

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
body { font: 15px/1.45 system-ui, sans-serif; margin: 2em auto; max-width: 120em; padding: 0 1em; overflow-wrap: anywhere }
section { border-left: 5px solid #c80; margin: 2em 0; padding-left: 1em }
section.optimized { border-color: #2a6 }
h2 { font-size: 1.05em; margin-bottom: 0 }
h3 { font-size: 1em; margin: .5em 0 .2em }
.sides { display: flex; flex-wrap: wrap; gap: 0 1em }
.sides > div { flex: 2 1 24em; min-width: 0 }
.sides > .plan { flex: 1 1 16em }
pre { background: #8882; font-size: 13px; margin: 0; max-height: 75vh; overflow: auto; padding: .5em 0 }
pre span { box-sizing: border-box; display: block; min-width: 100%; padding: 0 .7em; width: max-content }
span[class] { background: hsl(calc(var(--n) * 137) 70% 55% / .2) }
mark { background: #fb05; color: inherit }
dl { display: grid; gap: .1em 1em; grid-template-columns: max-content 1fr }
dt { opacity: .7 }
dd { margin: 0 }
)";

constexpr size_t MostLines = 200;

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
    std::string Path = fullPathOf(Nest.Directory, Nest.File);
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

/// Lines that belong to one source line share a class, by its rank in the nest.
class NestWriter {
public:
  NestWriter(raw_ostream &OS, const NestReport &Nest) : OS(OS), Nest(Nest) {
    for (unsigned Line :
         concat<const unsigned>(Nest.PlanLines, Nest.NewLoopLines))
      if (Line >= Nest.Line && Line - Nest.Line <= MostLines && Line != 0)
        Linked.insert(Line);
  }

  size_t links() const { return Linked.size(); }

  void write(Sources &Files) {
    OS << (Nest.isOptimized() ? "<section class=\"optimized\">" : "<section>")
       << "\n<h2>" << escaped(placeOf(Nest)) << "</h2>\n<p>"
       << escaped(verdictOf(Nest))
       << "</p>\n<div class=\"sides\">\n<div><h3>Source</h3>";
    writeSource(Files.linesOf(Nest));
    OS << "</div>\n";
    writeListing("<div class=\"plan\"><h3>Plan</h3>", Nest.Plan,
                 Nest.PlanLines);
    writeListing("<div><h3>New loops</h3>", Nest.NewLoops, Nest.NewLoopLines);
    writeListing("<div><h3>On a GPU</h3>", Nest.DeviceLoops, {});
    OS << "</div>\n<dl>\n";
    for (const auto &[Label, Fact] : factsOf(Nest))
      OS << "<dt>" << Label << "</dt><dd>" << escaped(Fact) << "</dd>\n";
    OS << "</dl>\n</section>\n";
  }

private:
  void writeLine(const std::string &Html, unsigned Line) {
    auto Found = Linked.find(Line);
    OS << "<span";
    if (Found != Linked.end())
      OS << formatv(R"( class="l{0}" title="line {1}" tabindex="-1")",
                    std::distance(Linked.begin(), Found), Line);
    OS << ">" << Html << "\n</span>";
  }

  void writeSource(ArrayRef<StringRef> Lines) {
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
      bool IsCause = any_of(Nest.Obstacles, [&](const Obstacle &O) {
        return (O.Calls.empty() ? O.Line : O.Calls.back().Line) == Line;
      });
      writeLine(formatv("{0,4}  {1}", Line,
                        IsCause ? "<mark>" + Text + "</mark>" : Text),
                Line);
    }
    if (Last < Nest.LastLine)
      writeLine("      ...", 0);
    OS << "</pre>";
  }

  void writeListing(const char *Heading, StringRef Text,
                    ArrayRef<unsigned> Lines) {
    if (Text.empty())
      return;
    OS << Heading << "<pre>";
    size_t Row = 0;
    for (StringRef Own : split(Text.rtrim(), '\n')) {
      writeLine(escaped(Own), Row < Lines.size() ? Lines[Row] : 0);
      ++Row;
    }
    OS << "</pre></div>\n";
  }

  raw_ostream &OS;
  const NestReport &Nest;
  std::set<unsigned> Linked;
};

} // namespace

std::string toHTML(const Report &R) {
  Report Joined = R;
  Joined.Nests = joinSiblings(R.Nests);
  std::string Sections, Page;
  raw_string_ostream Body(Sections), OS(Page);
  Sources Files;
  size_t Links = 0;
  for (const NestReport *Nest : listedNests(Joined)) {
    NestWriter Writer(Body, *Nest);
    Writer.write(Files);
    Links = std::max(Links, Writer.links());
  }

  OS << Head;
  for (size_t Rank = 0; Rank < Links; ++Rank)
    OS << ".l" << Rank << " { --n: " << Rank << " }\nsection:has(.l" << Rank
       << ":is(:hover, :focus)) .l" << Rank
       << " { background: #fb08; font-weight: bold }\n";
  std::string Title = "Loops of " + escaped(R.Module);
  OS << "</style>\n<title>" << Title << "</title>\n<h1>" << Title
     << "</h1>\n<p>" << tallyOf(R) << ". The busiest come first."
     << (Links ? " Point at a coloured line to see the lines that belong to it."
               : "")
     << "</p>\n";
  for (const std::string &Message :
       concat<const std::string>(R.Errors, R.Notices))
    OS << "<p><mark>" << escaped(Message) << "</mark></p>\n";
  OS << Sections << "</html>\n";
  return Page;
}

} // namespace polly
