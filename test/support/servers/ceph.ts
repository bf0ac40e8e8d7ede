/** A one-disk Ceph cluster in memory, whose gateway speaks S3 and checks signatures. */
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { freePort, isListening, LOOPBACK, waitUntil } from "./ports.js";

export interface S3Server {
  readonly port: number;
  /** The options of a `files` connection, less its URL. */
  readonly options: { endpoint: string; region: string; accessKeyId: string; secretAccessKey: string };
  close(): Promise<void>;
}

/** Starts Ceph on free loopback ports. */
export async function startCeph(capacityBytes = 2 ** 30): Promise<S3Server> {
  process.env.AWS_EC2_METADATA_DISABLED = "true";
  const folder = mkdtempSync(join(tmpdir(), "flowc-ceph-"));
  for (const name of ["mon", "osd", "rgw", "run"]) mkdirSync(join(folder, name));
  const [id, monitor, port] = [randomUUID(), `v2:${LOOPBACK}:${await freePort()}`, await freePort()];
  const settings = {
    fsid: id,
    "mon host": monitor,
    "public addr": LOOPBACK,
    "cluster addr": LOOPBACK,
    "auth cluster required": "none",
    "auth service required": "none",
    "auth client required": "none",
    "ms mon client mode": "crc",
    "run dir": `${folder}/run`,
    "admin socket": `${folder}/run/$name.asok`,
    "log file": `${folder}/$name.log`,
    "mon cluster log file": `${folder}/cluster.log`,
    "crash dir": `${folder}/run`,
    "osd pool default size": 1,
    "osd pool default pg num": 1,
    "osd pool default pgp num": 1,
    "osd crush chooseleaf type": 0,
    "mon data": `${folder}/mon`,
    "mon data avail crit": 0,
    "osd data": `${folder}/osd`,
    "osd objectstore": "memstore",
    "memstore device bytes": capacityBytes,
    "osd class load list": "*",
    "osd class default list": "*",
    "rgw data": `${folder}/rgw`,
    "rgw frontends": `beast endpoint=${LOOPBACK}:${port} tcp_nodelay=1`,
  };
  const env = { ...process.env, CEPH_CONF: join(folder, "ceph.conf") };
  writeFileSync(
    env.CEPH_CONF,
    ["[global]", ...Object.entries(settings).map((pair) => pair.join(" = ")), ""].join("\n"),
  );

  const daemons: ChildProcess[] = [];
  const kill = (): ChildProcess[] => daemons.filter((daemon) => daemon.kill("SIGKILL"));
  const run = (program: string, ...args: string[]) => promisify(execFile)(program, args, { env, timeout: 120_000 });
  const start = (program: string, ...args: string[]) =>
    once(daemons[daemons.push(spawn(program, ["-f", ...args], { env, stdio: "ignore" })) - 1], "spawn");
  async function close(): Promise<void> {
    process.off("exit", kill);
    await Promise.all(kill().map((daemon) => once(daemon, "exit")));
    rmSync(folder, { recursive: true, force: true });
  }

  const [accessKeyId, secretAccessKey] = ["flowc-test", "ceph-test/secret+key"];
  process.on("exit", kill);
  try {
    await run("monmaptool", "--create", "--fsid", id, "--addv", "a", `[${monitor}]`, `${folder}/monmap`);
    await run("ceph-mon", "-i", "a", "--mkfs", "--monmap", `${folder}/monmap`);
    await start("ceph-mon", "-i", "a", "--public-addr", monitor);
    await run("ceph", "osd", "create");
    await run("ceph-osd", "-i", "0", "--mkfs");
    await start("ceph-osd", "-i", "0");
    await start("radosgw", "-n", "client.rgw");
    await waitUntil("Ceph's gateway", () => isListening(port));
    const keys = ["--access-key", accessKeyId, "--secret-key", secretAccessKey];
    await run("radosgw-admin", "user", "create", "--uid", "test", "--display-name", "test", ...keys);
  } catch (thrown) {
    await close();
    throw thrown;
  }
  return {
    port,
    options: { endpoint: `http://${LOOPBACK}:${port}`, region: "us-east-1", accessKeyId, secretAccessKey },
    close,
  };
}
