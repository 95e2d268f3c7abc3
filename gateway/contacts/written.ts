import type { Directory } from "../../core/chat/directory.ts";
import { halfWidth } from "../../core/chat/keyboard.ts";
import { splitAtColon } from "../../core/chat/targets.ts";
import type { NotifierAddress } from "../../core/chat/ways.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import type { Worded } from "../../core/util/language.ts";

export const LONGEST_CONTACT = 320;

/** Enough for its owner to tell it from their others. A topic or a key is a secret, and a number is private. */
export function maskContact({ channel, address }: NotifierAddress): string {
  const domain = /@[^@]+$/.exec(address)?.[0];
  const shown = Math.min(4, Math.floor(address.length / 3));
  return `${channel}:${domain ? `${address.charAt(0)}…${domain}` : `…${address.slice(address.length - shown)}`}`;
}

/** A number that is copied from an address book has spaces, dashes, brackets and marks of direction. */
export function plainContact(written: string): string {
  const plain = halfWidth(written).replace(/\p{Cf}/gu, "");
  const [channel, address] = splitAtColon(plain)?.map((part) => part.trim()) ?? [];
  if (!channel || !address) return plain.trim();
  const isNumber = /^\+[\d\s().\p{Pd}]+$|^\d[\d\s]+$/u.test(address);
  return `${channel}:${isNumber ? address.replace(/[^+\d]/g, "") : address}`;
}

export const howToWrite =
  ({ notifiers }: Directory): Worded<string> =>
  (t) => {
    const known = [...notifiers].map(([id, { ways }]) => `${id} (${ways.join(", ")})`).join(", ");
    return known
      ? t(
          `Write a contact as NOTIFIER:ADDRESS. Notifiers: ${known}.`,
          `联系方式写作“通知服务:地址”。通知服务：${known}。`,
        )
      : t(
          "There is no notifier yet. Ask an admin to add a [notifiers.*] table.",
          "还没有通知服务，请管理员添加 [notifiers.*] 配置。",
        );
  };

/** A refusal never quotes what was written. */
export function readContact(directory: Directory, written: string): NotifierAddress {
  const [channel = "", address = ""] = (written.length <= LONGEST_CONTACT && splitAtColon(plainContact(written))) || [];
  const notifier = directory.notifiers.get(channel);
  if (!notifier) throw new WordedRefusal(400, "no_such_notifier", howToWrite(directory));
  const problem = notifier.problemWithAddress(address);
  if (!problem) return { channel, address };
  throw new WordedRefusal(400, "wrong_address", (t) =>
    t(`That is no address for ${channel}. ${problem}`, `这不是 ${channel} 的有效地址。${problem}`),
  );
}
