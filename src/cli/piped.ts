import type { Readable } from "node:stream";
import { formatDuration, SECOND_MS } from "../../core/util/clock.ts";

/** As base64, it fits the server's default limit on a request. */
export const MOST_BYTES = 6 * 1024 * 1024;
/** A pipe that was only inherited, from ssh, cron or CI, never speaks and never ends. */
const FIRST_BYTE_MS = 5 * SECOND_MS;
/** Nor does `kubectl logs -f` end. */
const WHOLE_MS = 30 * SECOND_MS;

export interface Piped {
  bytes: Buffer;
  /** What is missing from it, in a sentence. */
  caveats: string[];
}

/** Reads to the end, keeping the newest part of what is too much. Unless `isPatient`, it gives up on a pipe that stays open. */
export async function readPiped(input: Readable, isPatient: boolean): Promise<Piped> {
  const chunks: Buffer[] = [];
  const caveats: string[] = [];
  let [kept, total] = [0, 0];
  let timer: NodeJS.Timeout | undefined;
  await new Promise<void>((resolve, reject) => {
    function giveUpAfter(ms: number, caveat: string): void {
      clearTimeout(timer);
      if (isPatient) return;
      timer = setTimeout(() => {
        caveats.push(`${caveat} ${formatDuration(ms)}.`);
        resolve();
      }, ms);
    }
    giveUpAfter(FIRST_BYTE_MS, "No piped input came within");
    input.on("end", resolve).on("error", reject);
    input.on("data", (chunk: Buffer) => {
      if (total === 0) giveUpAfter(WHOLE_MS, "The piped input had not ended, so this is its first");
      chunks.push(chunk);
      kept += chunk.length;
      total += chunk.length;
      while (kept - (chunks[0]?.length ?? 0) >= MOST_BYTES) kept -= chunks.shift()?.length ?? 0;
    });
  }).finally(() => {
    clearTimeout(timer);
    input.destroy();
  });
  if (total <= MOST_BYTES) return { bytes: Buffer.concat(chunks), caveats };
  const end = Buffer.concat(chunks).subarray(-MOST_BYTES);
  const cut = `The piped input was ${mebibytes(total)}, so this is its last ${mebibytes(MOST_BYTES)}.`;
  return { bytes: end.subarray(end.subarray(0, -1).indexOf("\n") + 1), caveats: [...caveats, cut] };
}

const mebibytes = (bytes: number) => `${Number((bytes / 1024 / 1024).toFixed(1))} MiB`;
