import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium, type Locator } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

let browser: Browser;

/** Has the system's Chromium running for the tests of a file. */
export function useChromium() {
  beforeAll(async () => {
    const executablePath = process.env
      .PATH!.split(delimiter)
      .map((folder) => join(folder, "chromium"))
      .find(existsSync);
    if (executablePath === undefined) throw new Error("these tests need `chromium` on the PATH");
    browser = await chromium.launch({ executablePath });
  });
  afterAll(() => browser.close());
}

/** A page whose test fails if it throws, breaks its security policy or asks for anything but its own origin. */
export async function openPage(address?: URL, route = "", colorScheme: "light" | "dark" = "light") {
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, colorScheme });
  const complaints: string[] = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on(
    "console",
    (message) => message.text().includes("Content Security Policy") && complaints.push(message.text()),
  );
  page.on("request", (request) => new URL(request.url()).origin === address?.origin || complaints.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(complaints).toEqual([]);
  });
  if (address !== undefined) await page.goto(`${address.href}#${route}`);
  const pane = (name: string) => page.getByRole("region", { name, exact: true });
  const button = (name: string | RegExp) => page.getByRole("button", { name, exact: true });
  return { page, pane, button };
}

export const eventually = <T>(value: () => T) => expect.poll(value, { timeout: 60_000 });

/** All the text of what a locator finds, once it is as expected. */
export const textOf = (locator: Locator) => eventually(async () => (await locator.allTextContents()).join("\n"));
