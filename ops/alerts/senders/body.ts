import { nestsTooDeeply, TOO_DEEP } from "../../../core/json.ts";

/** Something that was sent and could not be read. */
export interface Unread {
  sent: unknown;
  cause: unknown;
}

/** Windows tools write UTF-16 and byte order marks. */
export function textOf(body: Buffer): string {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[body.toString("hex", 0, 2)];
  return new TextDecoder(encoding).decode(body);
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
  const text = textOf(body).trim();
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
export function readEach<Item>(members: unknown, read: (member: unknown) => Item): [Item[], Unread[]] {
  const items: Item[] = [];
  const unread: Unread[] = [];
  for (const sent of Array.isArray(members) ? members : [members]) {
    try {
      items.push(read(sent));
    } catch (cause) {
      unread.push({ sent, cause });
    }
  }
  return [items, unread];
}
