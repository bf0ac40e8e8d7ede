import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { flowc, folderWith, startFlowc } from "../support/cli.js";
import { startNats } from "../support/servers/nats.js";
import { waitUntil } from "../support/servers/ports.js";
import { startPostgres } from "../support/servers/postgres.js";

const SOURCE = `
  connection queue: broker(url: env("BROKER"))
  connection db: sql(url: env("FLOWC_STORE"))
  profile Item: json { n: int }
  process Send(items: document) { for item: Item in items { queue.publish("items/\${item.n}", item) } }
  process Shared() {
    on delivery in queue.listen("shared", topics: ["items/*"], ordered: false)
    let item: Item = delivery
    db.execute("insert into handled (queue, n) select 'shared', \${item.n} from pg_sleep(0.005)")
    db.execute("select 1")
  }
  process Ordered() {
    on delivery in queue.listen("ordered", topics: ["items/>"])
    let item: Item = delivery
    db.execute("insert into handled (queue, n) select 'ordered', \${item.n} from pg_sleep(0.005)")
    db.execute("select 1")
  }
  process Tick() {
    on schedule(cron: "* * * * * *")
    db.execute("insert into ticks select fired_at from flowc_schedules")
  }`;

const MESSAGES = 600;

test("three instances share NATS and PostgreSQL; one is killed, and every message and scheduled time is handled", async () => {
  const [nats, postgres] = await Promise.all([startNats(), startPostgres()]);
  const client = new pg.Client(postgres.url);
  onTestFinished(() =>
    client
      .end()
      .then(() => Promise.all([nats.close(), postgres.close()]))
      .then(() => undefined),
  );
  await client.connect();
  await client.query("create table handled (arrival serial, queue text, n integer); create table ticks (at bigint)");
  const column = async (text: string) => (await client.query({ text, rowMode: "array" })).rows.flat().map(Number);
  const handled = (queue: string) => column(`select n from handled where queue = '${queue}' order by arrival`);
  const ticks = () => column("select at from ticks order by at");

  const env = { BROKER: nats.url, FLOWC_STORE: postgres.url };
  const folder = folderWith({ "main.flow": SOURCE });
  const instances = [0, 1, 2].map(() => startFlowc(folder, ["serve", "--port", "0"], env));
  const said = (text: string) => instances.filter(({ output }) => output.stderr.includes(text));
  await waitUntil("the hosts", () => said("serving on").length === 3 && said("waiting for it").length === 2);
  const numbers = Array.from({ length: MESSAGES }, (_, n) => n);
  const input = JSON.stringify(numbers.map((n) => ({ n })));
  await flowc(folder, ["run", "main.flow", "Send", "-p", "items=-"], { input, env });

  // A run that dies holds its schedule for a while, so the kill comes between two.
  await waitUntil("some work", async () => (await handled("ordered")).length > 20 && (await ticks()).length > 0);
  const isBetweenRuns = async () =>
    (await column("select busy_until from flowc_schedules"))[0] <= Date.now() && Date.now() % 1000 < 700;
  await waitUntil("a pause in the schedule", isBetweenRuns);
  const [leader] = instances.filter((instance) => !said("waiting for it").includes(instance));
  leader.child.kill("SIGKILL");
  expect((await handled("ordered")).length).toBeLessThan(MESSAGES);
  const ticksBefore = (await ticks()).length;

  for (const queue of ["shared", "ordered"])
    await waitUntil(`every message of ${queue}`, async () => new Set(await handled(queue)).size === MESSAGES);
  await waitUntil("more scheduled runs", async () => (await ticks()).length >= ticksBefore + 4);
  const survivors = instances.filter((instance) => instance !== leader);
  for (const { child } of survivors) child.kill("SIGTERM");
  expect(await Promise.all(survivors.map(({ exited }) => exited))).toEqual([0, 0]);

  expect([...new Set(await handled("ordered"))]).toEqual(numbers);
  for (const queue of ["shared", "ordered"]) expect((await handled(queue)).length).toBeLessThanOrEqual(MESSAGES + 1);
  const times = await ticks();
  expect(times).toEqual(times.map((_, index) => times[0] + 1000 * index));
  const history = await flowc(folder, ["runs", "list", "--process", "Tick", "--limit", "999", "--json"], { env });
  expect(JSON.parse(history.stdout).length).toBeGreaterThanOrEqual(times.length - 1);
});
