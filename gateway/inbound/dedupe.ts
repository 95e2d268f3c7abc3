import { sql } from "drizzle-orm";
import { change, insertGiven, typesOf } from "../../core/db/batched.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import type { Arrival } from "../arrival.ts";
import { received } from "./tables.ts";

const noteArrival = change(
  { types: typesOf(received, ["channel", "id", "at"]), key: ["channel", "id"] },
  (given) => sql`${insertGiven(received, ["channel", "id", "at"], given)} on conflict do nothing returning channel, id`,
  () => true,
);

/** A repeat that races the original waits here for its commit, so it is never acknowledged before the message is safe. */
export async function isFirstDelivery(tx: Tx, { channel, id }: Arrival): Promise<boolean> {
  return (await noteArrival(tx, { channel, id, at: tx.now })) ?? false;
}
