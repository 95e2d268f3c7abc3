import { randomInt } from "node:crypto";
import { and, desc, eq, isNotNull } from "drizzle-orm";
import { halfWidth, plainWords } from "../../core/chat/keyboard.ts";
import type { NotifierAddress } from "../../core/chat/ways.ts";
import { type Attempt, attempts } from "../../core/outbox/tables.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { clip } from "../../core/util/text.ts";
import { type Admitting, acknowledge, isRecent, ownerOf, runCommandsOf } from "./acknowledge.ts";
import { type Queued, summonsesIn } from "./queue.ts";

const REPLY = /^(?:\/?(ack|acknowledge|确认|认领)\s*)?(?:(#?)(\d{1,9}))?$/i;
const CHOICES_SHOWN = 3;

/** `number` is a code, or an incident's number. Nothing for any other text, such as "I am driving". */
export function parseReply(text: string): { number?: string; isIncident: boolean } | undefined {
  const [, word, mark, number] = REPLY.exec(plainWords(halfWidth(text.slice(0, 100)).trim())) ?? [];
  if (!word && !number) return undefined;
  const isBare = number === undefined || (number === "1" && !word && !mark);
  return isBare ? { isIncident: false } : { number, isIncident: !!word || !!mark };
}

/** Newest first. */
const textsTo = (tx: Tx, { channel, address }: NotifierAddress): Promise<Attempt[]> =>
  tx
    .select()
    .from(attempts)
    .where(
      and(
        eq(attempts.channel, channel),
        eq(attempts.address, address),
        isRecent(tx.now),
        isNotNull(attempts.replyCode),
      ),
    )
    .orderBy(desc(attempts.begunAt));

/** One that no other SMS to this number still has. */
export async function newReplyCode(tx: Tx, to: NotifierAddress): Promise<string> {
  const taken = new Set((await textsTo(tx, to)).map(({ replyCode }) => replyCode));
  for (let least = 1000; ; least *= 10) {
    const code = String(randomInt(least, least * 10));
    if (!taken.has(code)) return code;
  }
}

interface Text {
  attempt: Attempt;
  summonses: Queued[];
}

const commandsOf = (summonses: Queued[]) => summonses.map(({ summoned }) => summoned.command);

const openIn = ({ summonses }: Text): Queued[] => summonses.filter(({ wanted }) => wanted);

/** What a bare answer may mean, newest first: the last SMS of all, and any earlier one that still wants an answer. */
function candidatesAmong(texts: Text[]): Text[] {
  const isPage = ({ attempt }: Text) => attempt.purpose === "page";
  const isOpen = (text: Text) => openIn(text).length > 0;
  // A test must not make the answer to a page unclear.
  const counted = texts.some((text) => isPage(text) && isOpen(text)) ? texts.filter(isPage) : texts;
  return counted.filter((text, at) => !text.attempt.acknowledgedAt && (at === 0 || isOpen(text)));
}

/** Returns what to answer. A stranger's SMS gets nothing, and nor does one that is no attempt to acknowledge. */
export async function takeReply(tx: Tx, gateway: Admitting, from: NotifierAddress, text: string) {
  const reply = parseReply(text);
  const sent = reply ? (await textsTo(tx, from)).filter(({ state }) => state !== "refused") : [];
  const person = sent[0] && (await ownerOf(tx, sent[0]));
  if (!reply || !person) return undefined;
  const coded = sent.find(({ replyCode }) => replyCode === reply.number);
  if (coded) return acknowledge(tx, gateway, coded);

  const texts: Text[] = [];
  for (const attempt of sent) texts.push({ attempt, summonses: await summonsesIn(tx, attempt.id) });
  const named = texts
    .flatMap(({ summonses }) => summonses)
    .filter(({ summoned }) => summoned.person === person.name && summoned.command === `/ack ${reply.number}`);
  if (reply.isIncident && named.length > 0) return runCommandsOf(tx, gateway, person, named);

  const t = tx.directory.wordsFor(from.channel);
  const [latest, ...earlier] = candidatesAmong(texts);
  if (!latest) return t("Nothing is waiting for your answer.", "目前没有等待你确认的通知。");
  const isClear = commandsOf(earlier.flatMap(openIn)).every((command) =>
    commandsOf(latest.summonses).includes(command),
  );
  if (!reply.number && isClear) return acknowledge(tx, gateway, latest.attempt);
  const choices = [latest, ...earlier]
    .slice(0, CHOICES_SHOWN)
    .map(({ attempt: { replyCode, title } }) => `${replyCode}: ${clip(title, 40)}`);
  return [t("Nothing was done. Reply with a code.", "未执行任何操作，请回复确认码。"), ...choices].join("\n");
}
