/** Warns where a retry or a redelivery would add a second copy of something. */
import type { Process } from "../../ir/declarations.js";
import type { Effect, OperationCall } from "../../ir/steps.js";
import { report } from "../context.js";
import { reachFinder } from "../graph.js";
import type { Scope } from "../scope.js";
import type { Flow } from "./flow.js";

/** The effects of each process that has been checked. */
const effectsOf = new WeakMap<Process, Effect[]>();

// What `defers` is published only by a run that succeeds.
const appends = (effect: Effect): effect is OperationCall =>
  effect.kind === "operation" && effect.operation.effect === "append" && !effect.operation.defers;

const appendReachedBy = reachFinder(
  (process: Process) =>
    (effectsOf.get(process) ?? []).flatMap((effect) => (effect.kind === "process" ? [effect.process] : [])),
  (process) => effectsOf.get(process)?.find(appends),
);

function warn(scope: Scope, { process, retry }: Flow, effect: Effect): void {
  const append = effect.kind === "process" ? appendReachedBy(effect.process) : appends(effect) ? effect : undefined;
  if (append === undefined) return;
  const isRetried = retry !== undefined && !retry.undone.includes(append.connection);
  const isRedelivered = process.trigger?.kind === "listener" && !process.trigger.call.operation.responds;
  if (!isRetried && !isRedelivered) return;
  const { connection, operation } = append;
  const inside = effect.kind === "process" ? ` in \`${effect.process.name}\`` : "";
  const message = `a ${isRetried ? "retry" : "redelivery"} would repeat \`${connection.name}.${operation.name}\`${inside}, adding a second copy`;
  const canUpsert = connection.connector.operations.some(({ name }) => name === "upsert");
  report(scope, "repeated-write", effect.span, message, {
    hint: canUpsert
      ? "use `upsert` with a key, which is safe to repeat"
      : "put an id in what is sent, by which its receiver can tell a repeat",
  });
}

export function watchRepeats(scope: Scope, flow: Flow, effect: Effect): void {
  const effects = effectsOf.get(flow.process) ?? [];
  effectsOf.set(flow.process, effects);
  effects.push(effect);
  scope.file.afterwards.push(() => warn(scope, flow, effect));
}
