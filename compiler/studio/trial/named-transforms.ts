import { isTransform } from "../../diagram/outline.js";
import type { Module } from "../../ir/declarations.js";
import type { Expression } from "../../ir/expressions.js";
import type { Step } from "../../ir/steps.js";
import { rewriteSteps } from "../rewrite-steps.js";

/** Makes a `let` of each map or message that a step always calls, so that its result is traced as any step's is. */
export function withNamedTransforms(module: Module): Module {
  return rewriteSteps(module, (step) => {
    const lets: Step[] = [];

    function inside(node: Expression): Expression {
      if (node.kind === "call") return { ...node, arguments: node.arguments.map(named) };
      if (node.kind === "convert") return { ...node, value: named(node.value) };
      if (node.kind === "list") return { ...node, items: node.items.map(named) };
      return node.kind === "record"
        ? { ...node, fields: node.fields.map((field) => ({ ...field, value: named(field.value) })) }
        : node;
    }

    function named(node: Expression): Expression {
      const value = inside(node);
      if (!isTransform(value)) return value;
      const { type, span } = value;
      const variable = { name: "mapped", type, place: { file: module.file, span } };
      lets.push({ kind: "let", variable, value, span });
      return { kind: "variable", variable, type, span };
    }

    function rewritten(): Step {
      if (step.kind === "let") return { ...step, value: inside(step.value) };
      if (step.kind === "yield") return { ...step, value: named(step.value) };
      if (step.kind === "respond") return { ...step, body: step.body && named(step.body) };
      if (step.kind !== "effect" || step.effect.kind === "changes") return step;
      return {
        ...step,
        effect: { ...step.effect, arguments: step.effect.arguments.map((argument) => argument && named(argument)) },
      };
    }

    const last = rewritten();
    return [...lets, last];
  });
}
