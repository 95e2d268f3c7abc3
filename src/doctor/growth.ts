import { statfs } from "node:fs/promises";
import type { ProbeResult } from "../../core/features/finding.ts";
import type { Growth } from "../../core/retention/growth.ts";
import { showBytes } from "../../ops/analysis/amounts.ts";
import type { Settings } from "../config.ts";

const LEAST_DAYS_OF_ROOM = 30;

export async function judgeGrowth(
  { bytes, largest, recent }: Growth,
  { cluster, config }: Settings,
): Promise<ProbeResult> {
  const tables = largest.map(({ table, bytes }) => `${table} ${showBytes(bytes)}`).join(", ");
  const size = `${showBytes(bytes)} (${tables})`;
  if (!recent) return { result: "ok", detail: `${size}. Its growth a day shows once it has run on two days` };
  const { days, bytesADay } = recent;
  const period = days === 1 ? "over the last day" : `over the last ${days} days`;
  if (bytesADay <= 0) return { result: "ok", detail: `${size}, with no growth ${period}` };
  const detail = `${size}, growing by ${showBytes(bytesADay)} a day ${period}`;
  // Postgres does not say how much room its disk has.
  if (cluster) return { result: "ok", detail };
  const { bavail, bsize } = await statfs(config.server.data_dir);
  const daysOfRoom = Math.floor((bavail * bsize) / bytesADay);
  const outlook = `${detail}. Its disk has room for ${daysOfRoom} more days`;
  return daysOfRoom < LEAST_DAYS_OF_ROOM
    ? { result: "failed", detail: `${outlook}. Enlarge the disk, or set periods under [retention].` }
    : { result: "ok", detail: outlook };
}
