import { join } from "node:path";
import { expect, test } from "vitest";
import { imported, typeErrors } from "../support/compiled.js";
import { compileAll } from "./batch.js";

const db = 'connection db: sql(url: "sqlite:x.db")\n';

/** Programs whose output once failed `tsc`, or could not be formatted. */
const findings: Record<string, string | Record<string, string>> = {
  "letters-of-latin-extended": "fn część(łącznie: int, ǅ: int) -> int { łącznie + ǅ }",
  "field-named-for-its-value": "const a: { null: int?, true: bool } = { null: null, true: true }",
  "block-that-always-skips": `${db}process P() { try { db.execute("x")\nskip } catch { db.execute("y")\nskip } }`,
  "inherited-parameter": "process A(constructor: int = 1) { }\nprocess B() { A() }",
  "narrowing-in-dead-code": "fn f(a: { b: int }?) -> int { if a != null and false { a.b } else { 0 } }",
  "group-in-dead-code": "process P(a: [decimal?]) { for x in a { where false\ngroup by k = 1 { n: avg(x) } } }",
  "fallback-that-looks-again": 'fn f(a: text?) -> text { a ?? (if a == "x" { "y" } else { "z" }) }',
  "method-of-no-value": "const a = [].map(item => item.trim())\nconst b = null?.upper()",
  "union-as-text": 'fn f(a: ["x"], b: text) -> "x"? { a.indexBy(item => item.toText())[b] }',
  "choice-of-numbers": "fn f(a: [int], b: int) -> int? { a.indexBy(n => if n > 1 { 1 } else { 2 })[b] }",
  "template-of-literals": 'fn f() -> bool {\nlet a = "x${"y"}"\na == "z" }',
  "quoted-type-import": {
    "a.flow": "profile 𠮷 { id: int }\nconst one = 1",
    "main.flow": 'import { 𠮷, one } from "./a.flow"\nfn f(a: 𠮷) -> int { a.id + one }',
  },
};

test("what the fuzzer found now compiles and passes tsc", async () => {
  const programs = Object.entries(findings).map(([name, files]) => [
    name,
    typeof files === "string" ? { "main.flow": files } : files,
  ]);
  const { folder, refused } = await compileAll(new Map(programs), { pretty: true });
  expect(Object.fromEntries(refused)).toEqual({});
  expect(await typeErrors(folder)).toBe("");
});

test("a parameter with the name of an inherited member gets its default", async () => {
  const { P } = await imported("process P(constructor: int = 7) -> [int] { yield constructor }");
  expect(await P.run({})).toEqual([7]);
});

test("a value that is absent does not become the parameter's default", async () => {
  const { given, leftOut } = await imported(`fn f(a: int? = 5) -> int { a ?? 0 }
fn given(order: { n: int? }) -> int { f(order.n) }
fn leftOut() -> int { f() }`);
  expect([given({}), given({ n: null }), leftOut()]).toEqual([0, 0, 5]);
});

test("a default from another file fails at the call", async () => {
  const files = {
    "a.flow": `${"// A long way down.\n".repeat(20)}fn f(n: [int] = [1 + "x".toInt()]) -> int { n.count() }`,
    "main.flow": 'import { f } from "./a.flow"\nfn g() -> int { f() }\n\n\n',
  };
  const { folder } = await compileAll(new Map([["a", files]]));
  const { g } = await import(join(folder, "a/generated/main.ts"));
  expect(g).toThrow(
    expect.objectContaining({ site: expect.objectContaining({ file: "main.flow", line: 2, column: 17 }) }),
  );
});

test("a module with a function named `then` can be imported", async () => {
  const module = await imported("fn then(a: int) -> int { a + 1 }\nfn next() -> int { then(1) }");
  expect([module.then$(0), module.next()]).toEqual([1, 2]);
});
