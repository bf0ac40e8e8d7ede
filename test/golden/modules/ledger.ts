import type { Decimal } from "flowc/runtime";

export function ledger({ prefix }: { prefix: string }) {
  let count = 0;
  return { post: async (account: string, amount: Decimal) => `${prefix}-${++count}:${account}:${amount.toString()}` };
}
