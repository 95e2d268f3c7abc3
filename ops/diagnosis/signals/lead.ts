import { MINUTE_MS } from "../../../core/util/clock.ts";

/** How long before its alert a fault may have begun. */
export const LEAD_MS = 5 * MINUTE_MS;
