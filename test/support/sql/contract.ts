/** What every back end of `sql` must do. */
import { describe } from "vitest";
import { queryContract } from "./contract-queries.js";
import { transactionContract } from "./contract-transactions.js";
import { valueContract } from "./contract-values.js";
import { writeContract } from "./contract-writes.js";
import type { Subject } from "./harness.js";

export function sqlContract(subject: Subject): void {
  describe("writes", () => writeContract(subject));
  describe("queries", () => queryContract(subject));
  describe("values", () => valueContract(subject));
  describe("transactions", () => transactionContract(subject));
}
