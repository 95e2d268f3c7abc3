import { audit } from "../../core/audit/audit.ts";
import type { Actor } from "../../core/chat/roles.ts";
import type { Db } from "../../core/db/store.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { DAY_MS, later } from "../../core/util/clock.ts";
import type { NamedRota } from "./config.ts";
import { LOOK_AHEAD_MS, lockRota, newCalendarToken, scheduleOf, stateOf, updateRota } from "./rotas.ts";
import type { RotaState } from "./tables.ts";

const LOOK_BACK_MS = 30 * DAY_MS;
const LINE_BYTES = 75;

/** Calendar apps send no headers, so the link itself is the key. Only a path when there is no `publicUrl`. */
export const linkTo = ({ rota, calendarToken }: RotaState, publicUrl = ""): string =>
  `${publicUrl}/calendars/${rota}/${calendarToken}/oncall.ics`;

export const calendarLink = async (tx: Tx, rota: NamedRota, publicUrl?: string): Promise<string> =>
  linkTo((await stateOf(tx, rota.id)) ?? (await lockRota(tx, rota)), publicUrl);

export async function replaceCalendarLink(tx: Tx, rota: NamedRota, actor: Actor): Promise<void> {
  await lockRota(tx, rota);
  await updateRota(tx, rota, { calendarToken: newCalendarToken() });
  await audit(tx, { actor, action: "calendar.replaced", details: { rota: rota.id } });
}

const stamp = (time: Date) => time.toISOString().replace(/[-:]|\.\d+/g, "");

export const escapeText = (text: string): string => text.replace(/[\\;,]/g, "\\$&").replace(/\r\n?|\n/g, "\\n");

/** RFC 5545 counts a line in bytes, and a character must not be split. */
export function fold(line: string): string {
  const lines: string[] = [];
  let current = "";
  for (const character of line) {
    if (Buffer.byteLength(current + character) > LINE_BYTES) {
      lines.push(current);
      current = " ";
    }
    current += character;
  }
  return [...lines, current].join("\r\n");
}

export async function calendarOf(db: Db, rota: NamedRota, now: Date): Promise<string> {
  const stints = await scheduleOf(db, rota, later(now, -LOOK_BACK_MS), later(now, LOOK_AHEAD_MS));
  const lines = [
    "BEGIN:VCALENDAR",
    "VERSION:2.0",
    "PRODID:-//Dutyroom//On-call//EN",
    `X-WR-CALNAME:${escapeText(`On call: ${rota.id}`)}`,
    ...stints.flatMap(({ source, person, from, until }) => [
      "BEGIN:VEVENT",
      `UID:${rota.id}.${source}.${stamp(from)}@dutyroom`,
      `DTSTAMP:${stamp(now)}`,
      `DTSTART:${stamp(from)}`,
      `DTEND:${stamp(until)}`,
      `SUMMARY:${escapeText(`${person ?? "Nobody"} on call, ${rota.id}`)}`,
      "TRANSP:TRANSPARENT",
      "END:VEVENT",
    ]),
    "END:VCALENDAR",
  ];
  return lines.map((line) => `${fold(line)}\r\n`).join("");
}
