/** Rules, as statements that gather their failures. */
import type { Rule } from "../ir/declarations.js";
import type { Binding, Expression } from "../ir/expressions.js";
import { bindingCode } from "./blocks.js";
import { expressionCode, negatedCode } from "./expressions.js";
import type { Scope } from "./scope.js";
import { withComment } from "./text.js";

/** Declares a list with this name, and adds each failure to it. An expression is a variable that holds a failure or null. */
export function failuresCode(name: string, items: readonly (Binding | Rule | Expression)[], scope: Scope): string[] {
  const statements = items.map((item) => {
    if ("kind" in item) {
      const failure = expressionCode(item, scope);
      return `if (${failure} != null) ${name}.push(${failure});`;
    }
    if ("variable" in item) return bindingCode(item, scope);
    const message = expressionCode(item.message, scope.assuming(item.condition, false));
    return withComment(item.doc, `if (${negatedCode(item.condition, scope)}) ${name}.push(${message});`);
  });
  return [`const ${name}: string[] = [];`, ...statements];
}
