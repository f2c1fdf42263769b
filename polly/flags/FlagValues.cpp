#include "polly/flags/FlagValues.h"

#include "polly/machine/Families.h"
#include "polly/schedule/Band.h"
#include "polly/support/IslText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace polly {

namespace {

/// \p Parse returns false for a malformed value.
FlagValue expecting(const std::string &Expects,
                    std::function<std::string(const Options &)> Show,
                    const std::function<bool(Options &, StringRef)> &Parse) {
  return {Expects, std::move(Show), [=](Options &Opts, StringRef Text) {
            return Parse(Opts, Text)
                       ? ""
                       : "is not " +
                             (Expects.empty() ? "true or false" : Expects);
          }};
}

bool parseNumber(StringRef Text, unsigned Least, unsigned Most,
                 unsigned &Number) {
  return !Text.getAsInteger(10, Number) && Number >= Least && Number <= Most;
}

/// XLA splits its options at commas, so a colon separates items as well. One
/// that is doubled, as in a C++ name, or inside brackets does not.
SmallVector<StringRef> itemsOf(StringRef Text) {
  SmallVector<StringRef> Items;
  size_t Start = 0;
  int Depth = 0;
  for (size_t Place = 0; Place < Text.size(); ++Place) {
    char C = Text[Place];
    Depth += StringRef("[{(").contains(C) - StringRef("]})").contains(C);
    if (C == '\\' || Text.substr(Place).starts_with("::")) {
      ++Place;
    } else if ((C == ',' || C == ':') && Depth == 0) {
      Items.push_back(Text.slice(Start, Place));
      Start = Place + 1;
    }
  }
  Items.push_back(Text.substr(Start));
  return Items;
}

std::string problemWithPattern(StringRef Text) {
  // LLVM's matcher recurses on groups, and copies what a bound repeats.
  constexpr size_t MaxLength = 1000, MaxBounds = 2;
  if (Text.size() > MaxLength || Text.count('{') > MaxBounds)
    return "has a regular expression of more than " + utostr(MaxLength) +
           " characters or " + utostr(MaxBounds) + " bounds";
  std::string Problem;
  return Regex(Text).isValid(Problem)
             ? ""
             : "has a bad regular expression: " + Problem;
}

} // namespace

FlagValue toggle(bool Default,
                 const std::function<void(Options &, bool)> &Set) {
  return expecting(
      "", [=](const Options &) { return Default ? "on" : "off"; },
      [=](Options &Opts, StringRef Text) {
        bool IsOn = is_contained({"", "true", "TRUE", "True", "1"}, Text);
        Set(Opts, IsOn);
        return IsOn || is_contained({"false", "FALSE", "False", "0"}, Text);
      });
}

FlagValue toggle(bool Options::*Field) {
  return toggle(optionsWithoutFlags().*Field,
                [=](Options &Opts, bool IsOn) { Opts.*Field = IsOn; });
}

FlagValue yesOrNo(bool Options::*Field) { return choice(Field, {"no", "yes"}); }

FlagValue number(unsigned Options::*Field, unsigned Least, unsigned Most) {
  return expecting(
      "a number from " + utostr(Least) + " to " + utostr(Most),
      [=](const Options &Opts) {
        return Opts.*Field < Least ? "automatic" : utostr(Opts.*Field);
      },
      [=](Options &Opts, StringRef Text) {
        return parseNumber(Text, Least, Most, Opts.*Field);
      });
}

FlagValue property(unsigned Options::*Field, unsigned Least, unsigned Most) {
  FlagValue Known = number(Field, Least, Most);
  return {Known.Expects, Known.Show, [=](Options &Opts, StringRef Text) {
            Opts.*Field = 0;
            return Text == "-1" ? "" : Known.Apply(Opts, Text);
          }};
}

FlagValue powerOfTwo(unsigned Options::*Field, unsigned Least, unsigned Most) {
  FlagValue Any = property(Field, Least, Most);
  return expecting(
      "a power of two from " + utostr(Least) + " to " + utostr(Most), Any.Show,
      [=](Options &Opts, StringRef Text) {
        return Any.Apply(Opts, Text).empty() && popcount(Opts.*Field) <= 1;
      });
}

FlagValue limit(int Options::*Field) {
  return expecting(
      "a number, or -1 for no limit",
      [=](const Options &Opts) { return itostr(Opts.*Field); },
      [=](Options &Opts, StringRef Text) {
        return !Text.getAsInteger(10, Opts.*Field) && Opts.*Field >= -1;
      });
}

FlagValue sizes(std::vector<unsigned> Options::*Field, unsigned Most) {
  return expecting(
      "numbers from 1 to " + utostr(Most) + ", separated by ',' or ':'",
      nullptr, [=](Options &Opts, StringRef Text) {
        (Opts.*Field).clear();
        return all_of(itemsOf(Text), [&](StringRef Item) {
          return parseNumber(Item, 1, Most, (Opts.*Field).emplace_back());
        });
      });
}

FlagValue choice(const std::vector<StringRef> &Names, StringRef Default,
                 const std::function<void(Options &, unsigned)> &Set) {
  return expecting(
      "one of " + join(Names, ", "),
      [=](const Options &) { return Default.str(); },
      [=](Options &Opts, StringRef Text) {
        auto Found = find(Names, Text);
        if (Found != Names.end())
          Set(Opts, Found - Names.begin());
        return Found != Names.end();
      });
}

FlagValue text(std::string Options::*Field, const char *Expects) {
  return expecting(
      Expects, [=](const Options &Opts) { return Opts.*Field; },
      [=](Options &Opts, StringRef Text) {
        Opts.*Field = Text;
        return !Text.empty() || (Options().*Field).empty();
      });
}

FlagValue pattern(std::string Options::*Field) {
  return {"a regular expression", nullptr, [=](Options &Opts, StringRef Text) {
            Opts.*Field = Text;
            return Text.empty() ? "" : problemWithPattern(Text);
          }};
}

FlagValue paths(std::vector<std::string> Options::*Field) {
  return expecting("a file", nullptr, [=](Options &Opts, StringRef Text) {
    (Opts.*Field).push_back(Text.str());
    return !Text.empty();
  });
}

FlagValue patterns(std::vector<std::string> Options::*Field) {
  return {"regular expressions, separated by ',' or ':'", nullptr,
          [=](Options &Opts, StringRef Text) {
            for (StringRef Item : itemsOf(Text)) {
              if (std::string Problem = problemWithPattern(Item);
                  !Problem.empty())
                return Problem;
              (Opts.*Field).push_back(Item.str());
            }
            return std::string();
          }};
}

FlagValue subset(std::vector<std::string> Options::*Field,
                 const std::vector<StringRef> &Names) {
  return expecting("all, or a list of " + join(Names, ", "), nullptr,
                   [=](Options &Opts, StringRef Text) {
                     SmallVector<StringRef> Items(Names.begin(), Names.end());
                     if (Text != "all")
                       Items = to_vector_of<StringRef>(split(Text, ','));
                     for (StringRef Item : Items)
                       (Opts.*Field).push_back(Item.trim().str());
                     return all_of(Opts.*Field, [&](StringRef Item) {
                       return is_contained(Names, Item);
                     });
                   });
}

FlagValue schedulerOption() {
  return expecting(
      "an option of isl's scheduler, such as --schedule-max-coefficient=4 or "
      "--no-schedule-whole-component",
      nullptr, [](Options &Opts, StringRef Text) {
        Opts.IslArguments.push_back(Text.str());
        return applySchedulerOption(isl::Context().get(), Text);
      });
}

FlagValue coreTable() {
  auto Names = to_vector(map_range(
      coreProperties(), [](const CoreProperty &Own) { return Own.Name; }));
  return expecting(
      "a list of NAME=NUMBER, with numbers from 0.01 to 10000 and names from " +
          join(Names, ", "),
      nullptr, [=](Options &Opts, StringRef Text) {
        return all_of(split(Text, ','), [&](StringRef Entry) {
          auto [Name, Number] = Entry.split('=');
          double &Value = Opts.Core[Name.trim().str()];
          return is_contained(Names, Name.trim()) &&
                 !Number.trim().getAsDouble(Value) && Value >= 0.01 &&
                 Value <= 10000;
        });
      });
}

FlagValue parameterSet() {
  return {"an isl set of parameters", nullptr,
          [](Options &Opts, StringRef Text) {
            Opts.Context = Text;
            if (Text.empty())
              return std::string();
            isl::Context Isl;
            isl::Budget Limit(Isl.get(), Options().AnalysisBudget);
            Result<isl::Set> Parsed = isl::parseParameters(Isl.get(), Text);
            return Parsed ? "" : Parsed.reason().Message;
          }};
}

FlagValue anySwitch() {
  return toggle(false, [](Options &, bool) {});
}

FlagValue anyNumber() {
  return expecting("a number", nullptr, [](Options &, StringRef Text) {
    int64_t Ignored = 0;
    return !Text.getAsInteger(10, Ignored);
  });
}

FlagValue anyText() {
  return expecting("a name", nullptr,
                   [](Options &, StringRef) { return true; });
}

} // namespace polly
