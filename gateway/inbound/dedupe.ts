import { prepared, type Slots } from "../../core/db/prepared.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import type { Arrival } from "../arrival.ts";
import { received } from "./tables.ts";

const noteArrival = prepared((db, { channel, id, at }: Slots<"channel" | "id" | "at">) =>
  db.insert(received).values({ channel, id, at }).onConflictDoNothing().returning({ id: received.id }),
);

/** A repeat that races the original waits here for its commit, so it is never acknowledged before the message is safe. */
export async function isFirstDelivery(tx: Tx, { channel, id }: Arrival): Promise<boolean> {
  return (await noteArrival(tx, { channel, id, at: tx.now })).length > 0;
}
