import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const source = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

const suite = (name: string, timeout: number) => ({
  extends: true as const,
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    testTimeout: timeout,
    hookTimeout: timeout,
    fileParallelism: false,
  },
});

export default defineConfig({
  resolve: {
    alias: [
      { find: /^flowc\/runtime$/, replacement: source("./runtime/index.ts") },
      { find: /^flowc\/runtime\/(.*)$/, replacement: source("./runtime/entries/$1.ts") },
    ],
  },
  test: {
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/{conformance,services,browser}/**"],
          testTimeout: 180_000,
          hookTimeout: 180_000,
        },
      },
      suite("conformance", 180_000),
      suite("services", 900_000),
      suite("browser", 180_000),
    ],
  },
});
