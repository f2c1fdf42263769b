#include "polly/exchange/CounterLog.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace polly {

void addTo(RunCounters &Sum, const RunCounters &More) {
  Sum.FastCalls += More.FastCalls;
  Sum.OriginalCalls += More.OriginalCalls;
  Sum.FastMilliseconds += More.FastMilliseconds;
  Sum.OriginalMilliseconds += More.OriginalMilliseconds;
  for (const auto &Failure : More.Failures) {
    auto Same = find_if(Sum.Failures, [&](const auto &Known) {
      return Known.first == Failure.first;
    });
    if (Same == Sum.Failures.end())
      Sum.Failures.push_back(Failure);
    else
      Same->second += Failure.second;
  }
  append_range(Sum.Measurements, More.Measurements);
  sort(Sum.Failures, [](const auto &A, const auto &B) {
    return std::tie(B.second, A.first) < std::tie(A.second, B.first);
  });
}

bool readCounters(StringRef Log, CountersByPlace &Counters) {
  // The program's locale may have a decimal comma.
  Regex Time("^(fast version|original|left alone): ([0-9]+) calls, "
             "([0-9]+)[.,]([0-9]{3}) ms$"),
      Failure("^([0-9]+) calls failed on: (.*)$"),
      Math("^[0-9]+ calls (ran|left) '");
  auto Number = [](StringRef Digits) {
    uint64_t Value = 0;
    return to_integer(Digits, Value, 10) ? Value : 0;
  };
  bool Found = false;
  StringRef Place;
  for (StringRef Line : split(Log, '\n')) {
    SmallVector<StringRef, 5> Parts;
    RunCounters More;
    Line = Line.trim();
    if (Line.contains("polly: ")) {
      Place = Line.split("polly: ").second;
      continue;
    }
    if (Place.empty())
      continue;
    if (Time.match(Line, &Parts)) {
      bool IsFast = Parts[1] == "fast version";
      (IsFast ? More.FastCalls : More.OriginalCalls) = Number(Parts[2]);
      (IsFast ? More.FastMilliseconds : More.OriginalMilliseconds) =
          static_cast<double>(1000 * Number(Parts[3]) + Number(Parts[4])) /
          1000;
    } else if (Failure.match(Line, &Parts)) {
      More.Failures.emplace_back(Parts[2], Number(Parts[1]));
    } else if (Line.starts_with("measured at ") || Math.match(Line)) {
      More.Measurements.push_back(Line.str());
    } else {
      continue;
    }
    addTo(Counters[Place.str()], More);
    Found = true;
  }
  return Found;
}

} // namespace polly
