import { SpanStatusCode, trace } from "@opentelemetry/api";
import type { PreparedRun, Runner } from "../history/runner.js";
import { NotAttempted } from "../process/batch.js";
import type { Logger } from "../process/logger.js";
import type { RunReport } from "../process/process.js";
import { ProcessMetrics } from "./metrics.js";

/** What the parts of a host share: it runs prepared runs, watches them, and knows when none is left. */
export class Service {
  readonly metrics = new Map<string, ProcessMetrics>();
  private readonly tracer = trace.getTracer("flowc");
  private going = 0;
  private becameIdle: (() => void) | undefined;

  /** `stopping` fires when no more work is to be taken. */
  constructor(
    readonly runner: Runner,
    readonly logger: Logger,
    readonly stopping: AbortSignal,
  ) {}

  metricsOf(process: string): ProcessMetrics {
    let metrics = this.metrics.get(process);
    if (metrics === undefined) this.metrics.set(process, (metrics = new ProcessMetrics()));
    return metrics;
  }

  /** Carries out a run, in a span of its own if the app has set up OpenTelemetry. */
  execute(run: PreparedRun): Promise<RunReport> {
    const { id, process, facts } = run.recording;
    return this.tracer.startActiveSpan(process, async (span) => {
      const metrics = this.metricsOf(process);
      const started = performance.now();
      this.going++;
      metrics.going++;
      const report = await run.execute();
      const { execution, failure } = report;
      metrics.going--;
      if (!(failure instanceof NotAttempted)) {
        metrics[failure === undefined ? "succeeded" : "failed"]++;
        metrics.documentsDone += facts.done ?? 0;
        metrics.documentsFailed += execution.failed;
        metrics.timed((performance.now() - started) / 1000);
        if (failure !== undefined && !execution.hasReported(failure)) run.recording.error(failure.describe());
      }
      if (span.isRecording()) {
        span.setAttributes({
          "flowc.run.id": id,
          "flowc.trigger": facts.trigger,
          "flowc.documents.done": facts.done,
          "flowc.documents.failed": execution.failed,
        });
        for (const step of facts.steps ?? [])
          span.addEvent(step.doing ?? "loop", {
            "code.file.path": step.file,
            "code.line.number": step.line,
            done: step.done,
            failed: step.failed,
          });
        if (failure !== undefined) span.setStatus({ code: SpanStatusCode.ERROR, message: failure.message });
      }
      span.end();
      if (--this.going === 0) this.becameIdle?.();
      return report;
    });
  }

  /** Resolves when no run is going. */
  async idle(): Promise<void> {
    if (this.going > 0) await new Promise<void>((resolve) => (this.becameIdle = resolve));
  }
}
