import { bigint, customType, timestamp } from "drizzle-orm/pg-core";

export const bytes = customType<{ data: Buffer; driverData: Uint8Array }>({
  dataType: () => "bytea",
  fromDriver: (value) => Buffer.from(value),
});

export const instant = () => timestamp({ withTimezone: true, precision: 3 });

/** Rises with each insert, but rows do not commit in this order. */
export const serial = () => bigint({ mode: "number" }).generatedAlwaysAsIdentity();
