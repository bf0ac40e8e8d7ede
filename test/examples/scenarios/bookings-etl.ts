import { expect, test } from "vitest";
import { startStandIns } from "../../../dsl-examples/bookings-etl/demo.mjs";
import { stageOf, started, type World } from "./world.js";

/** A zone in which it is about noon, so that the day does not end during a test. */
export function zoneAtNoon() {
  const hoursWest = new Date().getUTCHours() - 12;
  return `Etc/GMT${hoursWest < 0 ? "" : "+"}${hoursWest}`;
}

export function bookingsEtl(world: World) {
  test("bookings-etl upserts by the external id, and a refused row fails alone", async () => {
    const { org, env } = await started(startStandIns());
    const stage = stageOf("bookings-etl", env);
    const bucket = await world.bucket(stage);
    const load = (options) => stage.run("bookings-etl.flow", "LoadBookings", { zone: zoneAtNoon() }, options);
    const bookings = () => org.records("Booking__c").map((r) => [r.Booking_ID__c, r.Name, r.Email__c, r.Company__c]);
    const expected = [
      ["B-0042", "Training team", "training@noyers.example", "Moulin des Noyers"],
      ["B-0101", "Conference team", "events@millrace.example", "Millrace Grain"],
      ["B-0103", "Réception", "accueil@pont.example", "Café du Pont"],
      ["B-0104", "Dispatch office", "dispatch@quay.example", "North Quay Provisions, Ltd"],
    ];

    const { stderr } = await load(bucket);
    expect(bookings()).toEqual(expected);
    expect(stderr).toMatch(/bookings\/morning.csv line 3: .*INVALID_EMAIL_ADDRESS/);
    expect(stderr).not.toContain("rooms.csv");
    expect(org.requests.filter((request) => request.startsWith("PATCH"))).toHaveLength(3);

    await load(bucket);
    expect(bookings()).toEqual(expected);

    const failed = await load({ env: bucket.unreachable, status: 1 });
    expect(failed.stderr).toContain("error: cannot reach the bucket: ");
  });
}
