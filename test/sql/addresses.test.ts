import { expect, test } from "vitest";
import { addressOf, TLS_OPTIONS, tlsOf } from "../../runtime/connectors/sql/address.js";
import { freePort } from "../support/servers/ports.js";
import { database, failureOf } from "../support/sql/harness.js";

const parse = (url, more = {}) => addressOf({ url, ...more }, "Server", 1000, TLS_OPTIONS);

test("a URL is split, and options replace its login", () => {
  expect(parse("x://a%40b:p%2Fw@[::1]/my%20db")).toMatchObject({
    host: "::1",
    port: 1000,
    user: "a@b",
    password: "p/w",
    database: "my db",
  });
  expect(parse("x://a:b@h:5/d", { user: "u", password: "#" })).toMatchObject({
    user: "u",
    password: "#",
    target: "Server at h:5/d",
  });
});

test.each(["x://a:se#cret@h/d", "x://a:12/secret@h/d", "x://a:12?secret@h/d", "x://a:secret%@h/d"])(
  "%s is refused and not shown",
  (url) => {
    expect(() => parse(url)).toThrow(/^the Server URL is not valid;[^:]*$/);
  },
);

test("only no-verify trusts any server, and a misspelt option is refused", () => {
  expect(tlsOf(parse("x://h"))).toBeUndefined();
  expect(tlsOf(parse("x://h?sslmode=disable"))).toBe(false);
  expect(tlsOf(parse("x://h?sslmode=no-verify"))).toMatchObject({ rejectUnauthorized: false });
  for (const option of ["sslmode=require", "ssl=true", "ssl-mode=VERIFY_IDENTITY", "sslmode=verify-ca"]) {
    expect(tlsOf(parse(`x://h?${option}`))).toMatchObject({ rejectUnauthorized: true });
  }
  expect(() => tlsOf(parse("x://h?sslmode=prefer"))).toThrow("use disable");
  expect(() => parse("x://h?sslmod=require")).toThrow("the option sslmod");
});

test("an unknown kind of URL is broken", async () => {
  expect((await failureOf(database({ url: "shop.db" }).execute("select 1"))).message).toContain("starts with sqlite:");
});

test.each(["postgres", "mysql", "mssql", "oracle"])(
  "with its real driver, a %s server that is not there is unavailable",
  async (scheme) => {
    const shop = database({ url: `${scheme}://app:hidden-word@127.0.0.1:${await freePort()}/shop` });
    const failure = await failureOf(shop.execute("delete from t"));
    expect(failure.kind).toBe("unavailable");
    expect(failure.outcomeUnknown).toBeUndefined();
    expect(failure.message + shop.log.join()).not.toContain("hidden-word");
  },
);
