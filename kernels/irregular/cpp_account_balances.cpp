// The closing balance of each account, from its opening balance and its own list of transactions.
#include "case.h"

#include <numeric>
#include <vector>

struct Account {
  double opening;
  std::vector<double> transactions;
};

KERNEL void settle(const std::vector<Account> &accounts, std::vector<double> &closing) {
  for (std::size_t i = 0; i < accounts.size(); i++) {
    const Account &a = accounts[i];
    closing[i] = std::accumulate(a.transactions.begin(), a.transactions.end(), a.opening);
  }
}

int main() {
  long rounds = case_size(150), n = case_size(600);
  int32_t *activity = case_i32(n);
  double *balance = case_f64(n), *amounts = case_f64(400 * n);
  std::vector<Account> accounts;
  for (long i = 0; i < n; i++) accounts.push_back({balance[i], {amounts + 400 * i, amounts + 400 * i + 4 * activity[i]}});
  std::vector<double> closing(n);
  TIMED(for (long round = 0; round < rounds; round++) settle(accounts, closing));
  for (long i = 0; i < n; i++) balance[i] = closing[i];
}
