/** SFTP servers on this machine's own disk. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import ssh2 from "ssh2";
import { freePort, LOOPBACK, waitForPort } from "./ports.js";

export interface SftpServer {
  readonly port: number;
  /** A temporary folder for the test's files. */
  readonly folder: string;
  /** The options of a `files` connection, less its URL. */
  readonly options: Readonly<Record<string, string>>;
  close(): Promise<void>;
}

/** Makes a key pair, and gives its public half. */
export function makeKey(path: string, type = "ed25519"): string {
  execFileSync("ssh-keygen", ["-q", "-t", type, "-N", "", "-f", path]);
  return readFileSync(`${path}.pub`, "utf8").trim();
}

/** Starts OpenSSH on a free loopback port. It has two host keys, and takes a key of the current user. */
export async function startSshd(): Promise<SftpServer & { readonly secondHostKey: string }> {
  const folder = mkdtempSync(join(tmpdir(), "flowc-sshd-"));
  const port = await freePort();
  const [hostKey, secondHostKey] = [makeKey(`${folder}/host`), makeKey(`${folder}/second`, "ecdsa")];
  makeKey(`${folder}/user`);
  if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true });
  const settings = [
    `ListenAddress ${LOOPBACK}:${port}`,
    `HostKey ${folder}/host`,
    `HostKey ${folder}/second`,
    `AuthorizedKeysFile ${folder}/user.pub`,
    "PidFile none",
    "StrictModes no",
    "UsePAM no",
    "PasswordAuthentication no",
    "KbdInteractiveAuthentication no",
    "DisableForwarding yes",
    "Subsystem sftp internal-sftp",
    "ForceCommand internal-sftp",
  ];
  writeFileSync(`${folder}/config`, `${settings.join("\n")}\n`);
  const daemon = spawn("/usr/sbin/sshd", ["-D", "-e", "-f", `${folder}/config`], { stdio: "ignore" });
  const kill = (): boolean => daemon.kill();
  process.on("exit", kill);
  await once(daemon, "spawn");
  await waitForPort(port);
  return {
    port,
    folder,
    secondHostKey,
    options: { user: userInfo().username, privateKeyFile: `${folder}/user`, hostKey },
    async close() {
      process.off("exit", kill);
      if (kill()) await once(daemon, "exit");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/**
 * Starts OpenSSH's file server without its extensions, as other makers' servers are, behind a login that takes a password.
 * OpenSSH's own login could check one only against an account of the machine.
 */
export async function startPlainSftp(): Promise<SftpServer> {
  const folder = mkdtempSync(join(tmpdir(), "flowc-sftp-"));
  const options = { user: "partner", password: "sftp/test@secret", hostKey: makeKey(`${folder}/host`) };
  const server = new ssh2.Server({ hostKeys: [readFileSync(`${folder}/host`)] }, (client) => {
    (client as unknown as ssh2.Client).setNoDelay(true);
    client.on("error", () => undefined);
    client.on("authentication", (login) => {
      const right =
        login.method === "password" && login.username === options.user && login.password === options.password;
      if (right) login.accept();
      else login.reject(["password"]);
    });
    client.on("session", (acceptSession) => {
      acceptSession().on("subsystem", (accept) => {
        const channel = accept();
        const child = spawn("/usr/lib/openssh/sftp-server", ["-d", folder, "-P", "posix-rename,fsync,hardlink"]);
        child.stdout
          .pipe(channel)
          .pipe(child.stdin)
          .on("error", () => undefined);
        client.on("close", () => child.kill());
      });
    });
  });
  await once(server.listen(0, LOOPBACK), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    folder,
    options,
    async close() {
      await new Promise((resolve) => server.close(resolve));
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
