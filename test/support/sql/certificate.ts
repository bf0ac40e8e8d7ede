import { execFileSync } from "node:child_process";
import { chmodSync, chownSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Makes a self-signed certificate for 127.0.0.1, whose key a server that runs under `account` can read. */
export function makeCertificate(account: string): { folder: string; certificate: string; key: string } {
  const folder = mkdtempSync(join(tmpdir(), "flowc-tls-"));
  const [certificate, key] = [join(folder, "server.crt"), join(folder, "server.key")];
  const names = ["-subj", "/CN=test server", "-addext", "subjectAltName=IP:127.0.0.1"];
  const args = [
    "req",
    "-x509",
    "-newkey",
    "rsa:2048",
    "-nodes",
    "-days",
    "2",
    ...names,
    "-keyout",
    key,
    "-out",
    certificate,
  ];
  execFileSync("openssl", args, { stdio: "ignore" });
  chmodSync(folder, 0o755);
  if (process.getuid?.() === 0) chownSync(key, Number(execFileSync("id", ["-u", account])), 0);
  return { folder, certificate, key };
}
