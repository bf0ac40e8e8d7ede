import { utimesSync } from "node:fs";
import { recordsOf } from "../support/org.mjs";

export { startOrg as startStandIns } from "../support/org.mjs";

export async function demonstrate(stage, { org }) {
  const lastWeek = new Date(Date.now() - 7 * 86_400_000);
  utimesSync(stage.path("bucket/bookings/last-week.csv"), lastWeek, lastWeek);

  stage.say("A folder plays the bucket. One of its files is a week old, and one row has a bad address.");
  await stage.run("bookings-etl.flow", "LoadBookings");
  stage.say("Salesforce now holds:");
  stage.show(recordsOf(org, "Booking__c", ["Booking_ID__c", "Name", "Email__c", "Company__c"]));
  stage.say("A bucket that cannot be reached is reported.");
  await stage.run("bookings-etl.flow", "LoadBookings", {}, { env: { BUCKET_URL: "nowhere" }, status: 1 });
}
