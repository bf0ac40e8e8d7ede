import fc from "fast-check";
import { format } from "prettier";
import { expect, test } from "vitest";
import { formatSource } from "../../compiler/format/index.js";
import * as plugin from "../../compiler/format/plugin.js";
import { parse } from "../../compiler/syntax/parse.js";

const program = `profile A : csv { id : int @name( "No" ) , kind : "a" | "b" ? }
message m ( a : A ) -> xml """\n\t<a><1></a>\t\n\t""" with a.id
map f ( a : A ) -> A { let b = a .id + 1\n ...a , id : if b > 1 { b } else { - b } }
process P ( input : document ) -> [ A ] { for ( parallel : 2 ) a : A in input { sort by a.id desc , a.kind
group by k = a.id { n : count ( ) }
if k { yield g ( [ 1 , 2 ] , x => x ) } else if n { skip } else { } } catch e { notify warn "x" } }`.split(" ");

function meaning(text) {
  const { module, diagnostics } = parse({ path: "a.flow", text });
  const tree = JSON.stringify(module.declarations, (key, value) =>
    key === "span" || key === "offsets" || (key === "body" && "start" in (value ?? {})) ? undefined : value,
  );
  return {
    tree,
    errors: diagnostics.length,
    comments: module.comments.map(({ start, end }) => text.slice(start, end)),
  };
}

test("formatting keeps the tree and the comments, and is stable", async () => {
  const gap = fc.tuple(fc.nat(program.length), fc.constantFrom("\n", "\n\n\n", " // a\n", "\n/// b\n", " /// c\n"));
  const property = fc.asyncProperty(fc.array(gap, { maxLength: 4 }), async (gaps) => {
    const chosen = new Map(gaps);
    const source = program.map((word, index) => word + (chosen.get(index) ?? " ")).join("");
    fc.pre(meaning(source).errors === 0);
    const { text } = await formatSource({ path: "a.flow", text: source });
    expect(meaning(text)).toEqual(meaning(source));
    expect(await formatSource({ path: "a.flow", text })).toEqual({ text });
  });
  await fc.assert(property, {
    seed: Number(process.env.FLOWC_FUZZ_SEED ?? 1),
    numRuns: Number(process.env.FLOWC_FUZZ_RUNS ?? 200),
  });
});

test("works as a Prettier plugin", async () => {
  expect(await format("const  a={b:1,c:[1,2]}", { filepath: "a.flow", plugins: [plugin] })).toBe(
    "const a = { b: 1, c: [1, 2] }\n",
  );
});
