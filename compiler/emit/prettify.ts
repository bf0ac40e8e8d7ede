import * as babel from "prettier/plugins/babel";
import * as estree from "prettier/plugins/estree";
import { format } from "prettier/standalone";

/** Generated code in its one style. No project's own settings apply, so the bytes are the same on every machine. */
export function prettify(code: string): Promise<string> {
  return format(code, {
    parser: "babel-ts",
    plugins: [babel, estree],
    printWidth: 120,
    embeddedLanguageFormatting: "off",
  });
}
