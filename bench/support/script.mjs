// node script.mjs JOB EXPORT OUTPUT INPUT...: runs one of a job's hand-written scripts.
import { createWriteStream } from "node:fs";

const [name, script, output, ...inputs] = process.argv.slice(2);
const job = await import(`../jobs/${name}/job.mjs`);
const out = createWriteStream(output);
await job[script](out, ...inputs);
out.end();
