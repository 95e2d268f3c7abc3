import { mapGently } from "../../../core/util/collections.ts";
import { decodeText } from "../../../core/util/decode.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { nestsTooDeeply, TOO_DEEP } from "../../../core/util/json.ts";

const MOST_MEMBERS = 50_000;
/** Each costs far more memory than the two bytes that it takes to send. A member has a few. */
const MOST_OBJECTS = 10 * MOST_MEMBERS;
/** An error weighs far more than its member, so unreadable ones beyond these are only counted. */
export const UNREAD_KEPT = 100;

const tooMany = (what: string) =>
  new Refusal(413, "too_many_members", `The request has more than ${what}. Send it in smaller parts.`);

/** Before anything is built from the body. Brackets within text count too, which takes no parsing. */
export function refuseHuge(body: Buffer): void {
  let objects = 0;
  for (const bracket of "{[") {
    for (let at = body.indexOf(bracket); at >= 0; at = body.indexOf(bracket, at + 1)) {
      if (++objects > MOST_OBJECTS) throw tooMany(`${MOST_OBJECTS} objects and lists`);
    }
  }
}

/** Something that was sent and could not be read. */
export interface Unread {
  sent: unknown;
  cause: unknown;
}

export function parseJson(text: string): unknown {
  if (nestsTooDeeply(text)) throw new Error(TOO_DEEP);
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the text around the fault, which can be part of a credential.
    const place = /at position \d+/.exec(String(error))?.[0];
    throw new Error(place ? `The body is not valid JSON (${place}).` : "The body is not valid JSON.");
  }
}

/** JSON, a form, or JSON in a form's `payload` field. Told apart by their look, since senders mislabel them. */
export function readBody(body: Buffer): unknown {
  const text = decodeText(body).trim();
  if (!/^[\w.%-]+=/.test(text)) return parseJson(text);
  const form = Object.fromEntries(new URLSearchParams(text));
  return form.payload === undefined ? form : parseJson(form.payload);
}

/** For a look at a body before its sender is known, when being unreadable is not yet the point. */
export function peekBody(body: Buffer): unknown {
  try {
    return readBody(body);
  } catch {
    return undefined;
  }
}

/** Reads one member or a list of them. A bad member does not take its neighbours with it. */
export async function readEach<Item>(members: unknown, read: (member: unknown) => Item): Promise<[Item[], Unread[]]> {
  const all: unknown[] = Array.isArray(members) ? members : [members];
  if (all.length > MOST_MEMBERS) throw tooMany(`${MOST_MEMBERS} members`);
  const items: Item[] = [];
  const unread: Unread[] = [];
  await mapGently(all, (sent) => {
    try {
      items.push(read(sent));
    } catch (cause) {
      unread.push(unread[UNREAD_KEPT] ?? { sent, cause });
    }
  });
  return [items, unread];
}
