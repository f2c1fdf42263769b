// The first and slowest stage of ClustalW: aligns all pairs in a family of
// proteins of about 400 residues, for their distances.
#include "general/clustalw.h"
#include "common.h"
#include "general/DebugLog.h"
#include "general/userparams.h"
#include "general/utils.h"
#include "pairwise/FullPairwiseAlign.h"
#include "substitutionMatrix/globalmatrix.h"

namespace clustalw {
UserParameters *userParameters;
Utility *utilityObject;
SubMatrix *subMatrix;
DebugLog *logObject;
} // namespace clustalw
using namespace clustalw;

int main() {
  enum { MEMBERS = 16, LENGTH = 400 };
  userParameters = new UserParameters(false), utilityObject = new Utility,
  subMatrix = new SubMatrix;
  userParameters->setDisplayInfo(false), userParameters->setDNAFlag(false),
      userParameters->setProtParams();
  auto acid = [] { return "ACDEFGHIKLMNPQRSTVWY"[random_bits() % 20]; };
  std::string ancestor;
  for (int i = 0; i < LENGTH; i++)
    ancestor += acid();
  std::vector<Sequence> family;
  for (int member = 0; member < MEMBERS; member++) {
    std::string residues, name = "protein" + std::to_string(member);
    for (char old : ancestor) {
      if (uniform() > 0.03)
        residues += uniform() < 0.3 ? acid() : old;
      if (uniform() < 0.03)
        residues += acid();
    }
    family.emplace_back(residues, name, name);
  }
  Alignment alignment;
  alignment.addSequences(&family);
  DistMatrix distances(MEMBERS + 1);
  FullPairwiseAlign().pairwiseAlign(&alignment, &distances, 0, MEMBERS, 0,
                                    MEMBERS);
  for (int i = 1; i <= MEMBERS; i++)
    for (int j = 1; j < i; j++) {
      double distance = distances(i, j);
      CHECK(distance > 0.2 && distance < 0.8);
      ::hash(&distance, sizeof distance);
    }
  return print_hash();
}
