import { existsSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { startStandIns } from "../../dsl-examples/bookings-etl/demo.mjs";
import { zoneAtNoon } from "./scenarios/bookings-etl.js";
import { scenarios } from "./scenarios/index.js";
import { stageOf, started } from "./scenarios/world.js";

scenarios({
  async mail(stage) {
    const folder = stage.path("out/mail");
    const names = () => (existsSync(folder) ? readdirSync(folder) : []);
    return { env: {}, received: () => names().map((name) => readFileSync(`${folder}/${name}`)) };
  },
  bucket: async () => ({ env: {}, unreachable: { BUCKET_URL: "nowhere" } }),
  // SQLite has no password. A missing table is a failure of the same kind.
  database: async () => ({ env: {}, faulty: { DB_URL: "sqlite:other.db" }, fault: /no table/, identity: "integer" }),
  broker: async () => ({}),
  checkSeconds: 1,
});

// Only in a folder can a file's time be set.
test("bookings-etl takes the files of today in the stated zone, from its midnight on", async () => {
  const { org, env } = await started(startStandIns());
  const stage = stageOf("bookings-etl", env);
  const zone = zoneAtNoon();
  const midnight =
    Date.parse(`${new Date().toLocaleDateString("sv", { timeZone: zone })}T00:00:00Z`) +
    Number(zone.slice(7)) * 3_600_000;
  const times = { "last-week.csv": midnight - 7 * 86_400_000, "morning.csv": midnight - 1000, "noon.csv": midnight };
  for (const [name, time] of Object.entries(times))
    utimesSync(stage.path("bucket/bookings", name), new Date(time), new Date(time));

  const { stderr } = await stage.run("bookings-etl.flow", "LoadBookings", { zone }, { env: { TZ: "Pacific/Chatham" } });
  expect(stderr.match(/(?<=passing over bookings\/)[^:]+/g)).toEqual(["last-week.csv", "morning.csv"]);
  expect(org.records("Booking__c").map((booking) => booking.Booking_ID__c)).toEqual(["B-0101", "B-0104"]);
});
