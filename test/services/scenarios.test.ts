/** The examples on real servers, with only their variables changed. PostgreSQL and MariaDB take the place of SQL Server and Oracle. */
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { CreateBucketCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, describe } from "vitest";
import { accountMigration } from "../examples/scenarios/account-migration.js";
import { accountQueue } from "../examples/scenarios/account-queue.js";
import { scenarios } from "../examples/scenarios/index.js";
import { started, type World } from "../examples/scenarios/world.js";
import { startCeph } from "../support/servers/ceph.js";
import { startMariadb } from "../support/servers/mariadb.js";
import { startNats } from "../support/servers/nats.js";
import { freePort, LOOPBACK } from "../support/servers/ports.js";
import { startPostgres } from "../support/servers/postgres.js";
import { startSmtp } from "../support/servers/smtp.js";

async function bucket(stage) {
  const { endpoint, region, ...credentials } = (await started(startCeph())).options;
  const client = new S3Client({
    endpoint,
    region,
    credentials,
    forcePathStyle: true,
    requestChecksumCalculation: "WHEN_REQUIRED",
  });
  await client.send(new CreateBucketCommand({ Bucket: "shop" }));
  for (const Key of readdirSync(stage.path("bucket"), { recursive: true }).filter((name) => name.endsWith(".csv")))
    await client.send(new PutObjectCommand({ Bucket: "shop", Key, Body: readFileSync(stage.path("bucket", Key)) }));
  client.destroy();
  const env = {
    BUCKET_URL: "s3://shop",
    AWS_ENDPOINT_URL: endpoint,
    AWS_REGION: region,
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_EC2_METADATA_DISABLED: "true",
  };
  return { env, unreachable: { ...env, AWS_ENDPOINT_URL: `http://${LOOPBACK}:${await freePort()}` } };
}

function worldOn(startDatabase, fault: RegExp): World {
  let server;
  beforeAll(async () => {
    server = await startDatabase();
  });
  afterAll(() => server?.close());
  return {
    bucket,
    async mail() {
      const { url, received } = await started(startSmtp("none"));
      return { env: { SMTP_URL: url }, received: () => received.map(({ raw }) => raw) };
    },
    async database() {
      const url = await server.createDatabase(`d${randomUUID().slice(0, 8)}`);
      return {
        env: { DB_URL: url },
        faulty: { DB_URL: url.replace(server.password, "mistyped") },
        fault,
        identity: "serial",
      };
    },
    broker: async () => ({ BROKER_URL: (await started(startNats())).url }),
    // Longer than the 5 seconds of silence after which NATS would give the message to another instance.
    checkSeconds: Number(process.env.CHECK_SECONDS ?? 12),
  };
}

describe("on PostgreSQL, NATS, Ceph and SMTP", () => {
  scenarios(worldOn(startPostgres, /password authentication failed/));
});

describe("on MariaDB and NATS", () => {
  const world = worldOn(startMariadb, /Access denied/);
  accountMigration(world);
  accountQueue(world);
});
