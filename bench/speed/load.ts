import { setTimeout as sleep } from "node:timers/promises";
import type { Site } from "./site.ts";

const CHATS = 200;
const SENDERS = 32;

export const percentile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN;

/** Sends as fast as messages are accepted. Returns the messages answered a second. */
export async function flood({ say }: Site, messages: number, chats = CHATS): Promise<number> {
  const answers: Promise<number>[] = [];
  const start = performance.now();
  let sent = 0;
  const sender = async () => {
    while (sent < messages) answers.push((await say(`chat-${sent++ % chats}`)).answered);
  };
  await Promise.all(Array.from({ length: SENDERS }, sender));
  await Promise.all(answers);
  return messages / ((performance.now() - start) / 1000);
}

/** Sends on time however slow the answers are. Returns each message's milliseconds to its reply. */
export function trickle({ say }: Site, messages: number, perSecond: number): Promise<number[]> {
  return Promise.all(
    Array.from({ length: messages }, async (_, sent) => {
      await sleep((sent * 1000) / perSecond);
      return (await say(`chat-${sent % CHATS}`)).answered;
    }),
  );
}

/** The median of `times` measurements made one after another. */
export async function median(times: number, measure: (round: number) => Promise<number>): Promise<number> {
  const results = [];
  for (let round = 0; round < times; round++) results.push(await measure(round));
  return percentile(results, 0.5);
}
