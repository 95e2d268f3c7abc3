// Reads the words of the on-call commands.
import type { CommandCall } from "../../core/commands/command.ts";
import { later, parseDuration } from "../../core/util/clock.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import { dateOfDay, dayOfDate, localInstant } from "../analysis/local-time.ts";
import { calendarDate } from "../analysis/week.ts";
import { assigneeNamed } from "../incidents/actions.ts";
import { localTime, type NamedRota, type Rotas } from "./config.ts";
import { writtenLayers } from "./definition.ts";
import { allRotas, feedOf, stintAt } from "./rotas.ts";
import type { Period } from "./wording.ts";

/** The rota that the first word names, else the only one, else the sender's own; and the rest of the words. */
export async function rotaMeant(rotas: Rotas, { tx, args, actor }: CommandCall): Promise<[NamedRota, string]> {
  const all = allRotas(rotas);
  const named = all.find(({ id }) => id === args.split(/\s/)[0]);
  if (named) return [named, args.slice(named.id.length).trim()];
  const me = tx.directory.personOf(actor)?.name ?? "";
  const isMine = async (rota: NamedRota) =>
    writtenLayers(rota).some(({ people }) => people.includes(me)) ||
    (await feedOf(tx, rota))?.people.includes(me) ||
    (await stintAt(tx, rota, tx.now)).person === me;
  const areMine = await Promise.all(all.map(isMine));
  const [only] = [all, all.filter((_, at) => areMine[at])].find(({ length }) => length === 1) ?? [];
  if (only) return [only, args];
  const names = Object.keys(rotas).join(", ");
  throw new WordedRefusal(400, "which_rota", (t) => t(`Name the rota first: ${names}.`, `请先写明值班表：${names}。`));
}

export const personMeant = ({ tx, actor }: CommandCall, written = "me"): string =>
  assigneeNamed(tx.directory, written, actor) ?? written.replace(/^@/, "");

export const isDate = (word = ""): boolean => calendarDate.safeParse(word).success;

/** A date begins at its first minute and ends with its last. */
function instantIn(word: string, side: "from" | "until", timezone: string): Date | undefined {
  if (isDate(word)) return localInstant(`${dateOfDay(dayOfDate(word) + Number(side === "until"))}T00:00`, timezone);
  const local = localTime.safeParse(word.toUpperCase()).data;
  return local ? localInstant(local, timezone) : undefined;
}

const UNTIL = /^(until|till|to|到|至|-|~)$/i;
const FROM = /^(from|从)$/i;

export const opensPeriod = (word: string): boolean =>
  /^\d+[-.smhdw]/i.test(word) || UNTIL.test(word) || FROM.test(word);

/** `FROM UNTIL`, `FROM 3d`, `3d`, `until UNTIL`, or a date alone for that day. */
export function periodIn(words: string[], timezone: string, now: Date): Period | undefined {
  const given = words.filter((word) => !UNTIL.test(word) && !FROM.test(word));
  const [first = "", last] = [given[0], given.at(-1)];
  if (!last || given.length > 2 || (given.length === 1 && FROM.test(words[0] ?? ""))) return undefined;
  const hasStart = given.length === 2 || (isDate(first) && words.length === 1);
  const from = hasStart ? instantIn(first, "from", timezone) : now;
  const lengthMs = parseDuration(last);
  const until = from && lengthMs ? later(from, lengthMs) : instantIn(last, "until", timezone);
  return from && until && { from, until };
}
