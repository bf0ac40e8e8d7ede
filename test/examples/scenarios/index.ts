import { accountMigration } from "./account-migration.js";
import { accountQueue } from "./account-queue.js";
import { bookingsEtl } from "./bookings-etl.js";
import { driverOnboarding } from "./driver-onboarding.js";
import { reorderReport } from "./reorder-report.js";
import type { World } from "./world.js";

/** Walks through all five integrations. */
export function scenarios(world: World) {
  for (const scenario of [reorderReport, bookingsEtl, accountMigration, accountQueue, driverOnboarding])
    scenario(world);
}
