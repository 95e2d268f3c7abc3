import { setTimeout as sleep } from "node:timers/promises";
import { isImage, readFile } from "../../core/files/files.ts";
import type { StoredFile } from "../../core/files/tables.ts";
import type { UserTurn } from "../../core/sessions/conversation.ts";
import { later, MINUTE_MS } from "../../core/util/clock.ts";
import { keepText } from "../history/results.ts";
import type { Run } from "./run.ts";

type Waiting = Pick<Run, "runtime" | "caller" | "signal">;

const WAIT_MS = 2 * MINUTE_MS;
const POLL_MS = 200;
const LONGEST_TEXT = 24_000;
/** Anthropic refuses an image over 5 MB once it is base64. */
const LARGEST_IMAGE_BYTES = 3_700_000;

/** Adds a message's files to its turn, once the gateway has fetched them. One that cannot be read is said to be so. */
export async function withAttachments(run: Waiting, text: string, fileIds: string[]): Promise<UserTurn> {
  const giveUpAt = later(run.runtime.clock.now(), WAIT_MS);
  const images: UserTurn["images"] = [];
  const texts = [text];
  for (const id of fileIds) {
    const file = await fetched(run, id, giveUpAt);
    if (!file?.content || !file.mediaType) {
      texts.push(
        `[The attachment ${file?.name} could not be read: ${file?.error ?? "it did not arrive in time"}. Say so.]`,
      );
    } else if (!isImage(file)) {
      const whole = file.content.toString();
      const shown = whole.length > LONGEST_TEXT ? await keepText(run.runtime, run.caller, whole, file.id) : whole;
      texts.push(`[Attached file ${file.name}]\n${shown}`);
    } else if (file.content.length > LARGEST_IMAGE_BYTES) {
      texts.push(`[The image ${file.name} is too large to show you. Ask for a smaller one.]`);
    } else {
      texts.push(`[Attached image ${file.name}]`);
      images.push({ mediaType: file.mediaType, base64: file.content.toString("base64") });
    }
  }
  return { role: "user", text: texts.join("\n\n"), ...(images.length > 0 && { images }) };
}

async function fetched({ runtime, signal }: Waiting, id: string, giveUpAt: Date): Promise<StoredFile | undefined> {
  for (;;) {
    const file = await readFile(runtime.db, id);
    if (!file || file.content || file.error || runtime.clock.now() > giveUpAt) return file;
    await sleep(POLL_MS, undefined, { signal });
  }
}
