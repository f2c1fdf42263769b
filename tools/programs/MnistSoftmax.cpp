#include "tools/backend/Executable.h"
#include "tools/programs/Idx.h"
#include "tools/programs/Program.h"
#include "llvm/Support/FormatVariadic.h"
#include <algorithm>
#include <random>

using namespace backend;

namespace programs {
namespace {

constexpr int64_t Classes = 10, BatchSize = 500;
constexpr double LearningRate = 0.5;

struct Dataset {
  int64_t Examples = 0, Pixels = 0;
  std::vector<uint8_t> Images, Labels;
};

/// Each class has a faint pattern of its own, under noise.
Dataset generateDataset() {
  Dataset Data{5000, 784, {}, {}};
  std::minstd_rand Random(1); // NOLINT(bugprone-random-generator-seed)
  std::vector<uint8_t> Patterns(Classes * Data.Pixels);
  for (uint8_t &Pixel : Patterns)
    Pixel = Random() % 5 == 0 ? 60 : 0;
  for (int64_t Example = 0; Example < Data.Examples; ++Example) {
    Data.Labels.push_back(Random() % Classes);
    for (int64_t Pixel = 0; Pixel < Data.Pixels; ++Pixel)
      Data.Images.push_back(Patterns[Data.Labels.back() * Data.Pixels + Pixel] +
                            (Random() % 5 == 0 ? Random() % 196 : 0));
  }
  return Data;
}

absl::StatusOr<Dataset> readDataset(const std::string &ImagePath,
                                    const std::string &LabelPath) {
  if (ImagePath.empty() || LabelPath.empty())
    return absl::InvalidArgumentError(
        "give both --images and --labels, or neither");
  absl::StatusOr<IdxTensor> Images = readIdx(ImagePath),
                            Labels = readIdx(LabelPath);
  if (!Images.ok() || !Labels.ok())
    return Images.ok() ? Labels.status() : Images.status();
  if (Images->Sizes.size() < 2 || Images->Bytes.empty())
    return absl::InvalidArgumentError(ImagePath + ": it holds no images");
  int64_t Examples = Images->Sizes[0];
  if (Labels->Sizes != std::vector{Examples})
    return absl::InvalidArgumentError(
        LabelPath + ": it does not hold one label for each of the " +
        std::to_string(Examples) + " images");
  if (*std::max_element(Labels->Bytes.begin(), Labels->Bytes.end()) >= Classes)
    return absl::InvalidArgumentError(LabelPath + ": it has a label above 9");
  auto Pixels = static_cast<int64_t>(Images->Bytes.size()) / Examples;
  return Dataset{Examples, Pixels, std::move(Images->Bytes),
                 std::move(Labels->Bytes)};
}

/// One step of gradient descent on the cross-entropy of a batch.
struct TrainingStep {
  TrainingStep(int64_t Batch, int64_t Pixels) {
    constexpr ElementType F32 = ElementType::F32;
    Images = C.parameter({F32, {Batch, Pixels}});
    Targets = C.parameter({F32, {Batch, Classes}});
    Weights = C.parameter({F32, {Pixels, Classes}});
    Bias = C.parameter({F32, {Classes}});
    Tensor Rate = C.scalar(F32, LearningRate / static_cast<double>(Batch));
    Scores = C.binary(Opcode::Add, C.dot(Images, Weights), Bias);
    Tensor Highest = C.reduce(Opcode::Max, Scores, {1});
    Tensor Odds =
        C.unary(Opcode::Exp, C.binary(Opcode::Subtract, Scores, Highest, {0}));
    Tensor Chances =
        C.binary(Opcode::Divide, Odds, C.reduce(Opcode::Add, Odds, {1}), {0});
    Tensor Error = C.binary(Opcode::Multiply,
                            C.binary(Opcode::Subtract, Chances, Targets), Rate);
    NextWeights =
        C.binary(Opcode::Subtract, Weights, C.dot(Images, Error, 0, 0));
    NextBias =
        C.binary(Opcode::Subtract, Bias, C.reduce(Opcode::Add, Error, {0}));
  }

  Computation C;
  Tensor Images, Targets, Weights, Bias, Scores, NextWeights, NextBias;
};

absl::StatusOr<Measurement> train(const Dataset &Data, unsigned Steps,
                                  const polly::JitConfig &Config) {
  int64_t Batch = std::min(BatchSize, Data.Examples);
  TrainingStep Step(Batch, Data.Pixels);
  Measurement Taken;
  absl::StatusOr<Executable> Code;
  Taken.CompileSeconds =
      secondsFor([&] { Code = Executable::compile(Step.C, Config); });
  if (!Code.ok())
    return Code.status();

  int64_t Right = 0;
  for (int64_t Done = 0; Done < Steps; ++Done) {
    auto ExampleAt = [&](int64_t Row) {
      return (Done * Batch + Row) % Data.Examples;
    };
    std::vector<float> Images, Targets(Batch * Classes);
    for (int64_t Row = 0; Row < Batch; ++Row) {
      for (int64_t Pixel = 0; Pixel < Data.Pixels; ++Pixel)
        Images.push_back(
            static_cast<float>(
                Data.Images[ExampleAt(Row) * Data.Pixels + Pixel]) /
            255);
      Targets[Row * Classes + Data.Labels[ExampleAt(Row)]] = 1;
    }
    absl::Status Set =
        Code->set(Step.Images, Literal::of({Batch, Data.Pixels}, Images));
    Set.Update(Code->set(Step.Targets, Literal::of({Batch, Classes}, Targets)));
    Taken.RunSeconds += secondsFor([&] { Code->run(); });
    Set.Update(Code->set(Step.Weights, Code->get(Step.NextWeights)));
    Set.Update(Code->set(Step.Bias, Code->get(Step.NextBias)));
    if (!Set.ok())
      return Set;

    std::vector<float> Scores = Code->get(Step.Scores).values<float>();
    Right = 0;
    for (int64_t Row = 0; Row < Batch; ++Row) {
      auto First = Scores.begin() + Row * Classes;
      Right += std::max_element(First, First + Classes) - First ==
               Data.Labels[ExampleAt(Row)];
    }
  }
  Taken.Operations = Step.C.operationCount() * Steps;
  for (Tensor Learned : {Step.Weights, Step.Bias})
    Taken.Result.append(static_cast<const char *>(Code->get(Learned).data()),
                        Code->get(Learned).bytes());
  Taken.Report =
      llvm::formatv("accuracy on the last training batch: {0:P1}\n",
                    static_cast<double>(Right) / static_cast<double>(Batch));
  return Taken;
}

} // namespace

absl::StatusOr<Program> mnistSoftmax(const std::string &Images,
                                     const std::string &Labels,
                                     unsigned Steps) {
  bool IsGenerated = Images.empty() && Labels.empty();
  absl::StatusOr<Dataset> Data =
      IsGenerated ? generateDataset() : readDataset(Images, Labels);
  if (!Data.ok())
    return Data.status();
  std::string Description = llvm::formatv(
      "mnist_softmax: {0} steps of softmax regression on {1} {2}", Steps,
      Data->Examples,
      IsGenerated
          ? "generated images (not MNIST; give --images and --labels for that)"
          : "images from " + Images);
  return Program{Description, [Data = std::move(*Data),
                               Steps](const polly::JitConfig &Config) {
                   return train(Data, Steps, Config);
                 }};
}

} // namespace programs
