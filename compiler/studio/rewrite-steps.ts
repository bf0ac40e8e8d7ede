import type { Module } from "../ir/declarations.js";
import type { Handler, Step } from "../ir/steps.js";

type Rewrite = (step: Step) => Step[];

function withBlocks(step: Step, block: (steps: Step[]) => Step[]): Step {
  const inside = <T extends Pick<Handler, "body">>(part: T): T => ({ ...part, body: block(part.body) });
  switch (step.kind) {
    case "for":
      return { ...inside(step), handler: step.handler && inside(step.handler) };
    case "try":
      return { ...inside(step), handler: step.handler && inside(step.handler) };
    case "transaction":
      return inside(step);
    case "check":
      return { ...step, handler: step.handler && inside(step.handler) };
    case "if":
      return { ...step, consequent: block(step.consequent), alternative: block(step.alternative) };
    case "match":
      return { ...step, arms: step.arms.map(inside), otherwise: step.otherwise && block(step.otherwise) };
    default:
      return step;
  }
}

/** A copy of a module in which each step of each process, at any depth, is replaced by what a function gives for it. */
export function rewriteSteps(module: Module, rewrite: Rewrite): Module {
  const block = (steps: Step[]): Step[] => steps.flatMap((step) => rewrite(withBlocks(step, block)));
  const declarations = module.declarations.map((declaration) =>
    declaration.kind === "process" ? { ...declaration, body: block(declaration.body) } : declaration,
  );
  return { ...module, declarations };
}
