// Lets `npm start` and `npm test` work in a fresh clone.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync(new URL("../node_modules/esbuild", import.meta.url))) {
  execSync("npm ci --ignore-scripts --include=dev --no-dry-run", {
    cwd: new URL("..", import.meta.url),
    stdio: ["ignore", 2, 2],
  });
}
