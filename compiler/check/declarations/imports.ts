/** Import declarations. */
import type { Declaration } from "../../ir/declarations.js";
import { type Context, noteDeclaration, report, reportUnknown } from "../context.js";
import { plainText } from "../expressions/strings.js";
import { projectPath, reportMissingFile } from "../paths.js";
import type { DeclarationSyntax } from "./plan.js";

/** What a path leads to. A cycle lists the files on it, from the imported one round to the importer. */
export type Imported =
  | { readonly kind: "file"; readonly exports: ReadonlyMap<string, Declaration>; readonly isWhole: boolean }
  | { readonly kind: "missing" }
  | { readonly kind: "cycle"; readonly paths: readonly string[] };

/** The declaration for each of the names, where there is one. */
export function checkImport(
  context: Context,
  { names, from }: DeclarationSyntax<"import">,
  imports: ReadonlyMap<string, Imported>,
): (Declaration | undefined)[] {
  const written = plainText(context, from, "a path");
  if (written === undefined || (written === "" && context.damaged)) return [];
  const path = projectPath(context, written, from.span);
  if (path === undefined) return [];
  const imported = imports.get(path);
  if (!path.endsWith(".flow")) {
    const isBare = !/\.\w+$/.test(path);
    report(context, "missing-file", from.span, "only a `.flow` file can be imported", {
      hint: isBare ? "add `.flow` to the path" : "call TypeScript with `extern fn`, and read data with `embed`",
    });
  } else if (imported?.kind === "cycle") {
    report(
      context,
      "import-cycle",
      from.span,
      `these files import each other: ${[...imported.paths, path].join(" -> ")}`,
      {
        hint: "move what they share to a file of its own",
      },
    );
  } else if (imported?.kind !== "file") reportMissingFile(context, path, from.span);
  if (imported?.kind !== "file") return [];
  return names.map((name) => {
    const declaration = imported.exports.get(name.text);
    if (declaration !== undefined) noteDeclaration(context, name, declaration);
    else if (imported.isWhole) {
      const hint = "a file exports what it declares, but not what it imports";
      reportUnknown(
        context,
        "unknown-import",
        name,
        `${path} declares no \`${name.text}\``,
        imported.exports.keys(),
        hint,
      );
    }
    return declaration;
  });
}
