import { createHash } from "node:crypto";
import type { Directory } from "../../core/chat/directory.ts";
import { literal } from "../../core/chat/markdown.ts";
import { readUpTo } from "../../core/net/bodies.ts";
import { tellAdmins } from "../../core/outbox/post.ts";
import type { Job } from "../../core/runtime/background.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { withDeadline } from "../../core/util/abort.ts";
import { DAY_MS, later, MINUTE_MS, SECOND_MS } from "../../core/util/clock.ts";
import { mapGently } from "../../core/util/collections.ts";
import { decodeDocument } from "../../core/util/decode.ts";
import { describeError } from "../../core/util/errors.ts";
import type { Worded } from "../../core/util/language.ts";
import { cleanText, clip, oneLine } from "../../core/util/text.ts";
import type { NamedRota } from "./config.ts";
import { copyEvents, type Written } from "./copies.ts";
import type { FeedEvent } from "./feed-events.ts";
import { canBePaged, configStored, lockAllRotas } from "./follow-config.ts";
import { feedOf, HANDOVER_JOB } from "./rotas.ts";
import { datesOf } from "./spans.ts";
import { feeds } from "./tables.ts";

const LARGEST_MB = 5;
const TIMEOUT_MS = 30 * SECOND_MS;
/** How long the last good copy lasts. */
const COPIED_AHEAD_MS = 120 * DAY_MS;
const TITLES_SHOWN = 5;

async function download(address: string, stopping: AbortSignal): Promise<string> {
  const url = new URL(address.replace(/^webcal:/i, "https:"));
  const login = Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
  const headers = url.username ? { authorization: `Basic ${login}` } : undefined;
  [url.username, url.password] = ["", ""];
  return withDeadline(TIMEOUT_MS, stopping, async (signal) => {
    const response = await fetch(url, { headers, signal });
    const { body, truncated } = await readUpTo(LARGEST_MB * 2 ** 20, response.body);
    if (!response.ok) throw new Error(`its server answered ${response.status}`);
    if (truncated) throw new Error(`it is larger than ${LARGEST_MB} MB`);
    return decodeDocument(body, "the feed");
  });
}

/** What a feed may call each person: first what the rota says, then their own name and mail addresses. */
function aliasesOf({ feed_names }: NamedRota, directory: Directory): [string, string][] {
  const own = [...directory.people.values()].flatMap(({ name, contacts }) =>
    [name, ...contacts.map(({ address }) => address).filter((address) => address.includes("@"))].map(
      (alias): [string, string] => [alias, name],
    ),
  );
  return [...Object.entries(feed_names), ...own]
    .filter(([, name]) => canBePaged(directory, name))
    .map(([alias, name]) => [alias.toLowerCase(), name]);
}

/** Chinese has no spaces, so only a Latin letter or a digit can make a name part of a longer word. */
const IN_WORD = /[\p{Script=Latin}\d]/u;

function placeOfWord(text: string, word: string): number | undefined {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1))
    if (!IN_WORD.test(`${text[at - 1] ?? ""}${text[at + word.length] ?? ""}`)) return at;
  return undefined;
}

/** The first person whom the title names, or else the first attendee who is known. */
function personIn({ title, attendees }: FeedEvent, aliases: [string, string][]): string | undefined {
  const lower = title.toLowerCase();
  const inTitle = aliases.flatMap(([alias, name]) => {
    const at = placeOfWord(lower, alias);
    return at === undefined ? [] : [{ name, at, length: alias.length }];
  });
  const [first] = inTitle.sort((a, b) => a.at - b.at || b.length - a.length);
  const known = attendees.flatMap((one) => aliases.filter(([alias]) => alias === one.toLowerCase()));
  return first?.name ?? known[0]?.[1];
}

interface Copy {
  shifts: Written[];
  unmatched: string[];
}

async function fetchCopy(
  rota: NamedRota,
  url: string,
  { clock, directory }: Runtime,
  stopping: AbortSignal,
): Promise<Copy> {
  const text = await download(url, stopping);
  const { readFeedOffThread } = await import("./feed-events.ts");
  const during = { fromMs: clock.now().getTime(), untilMs: later(clock.now(), COPIED_AHEAD_MS).getTime() };
  const aliases = aliasesOf(rota, directory);
  const [shifts, titles] = [[] as Written[], new Set<string>()];
  await mapGently(await readFeedOffThread({ text, timezone: rota.timezone, during }), (event) => {
    const person = personIn(event, aliases);
    if (person) shifts.push({ person, ...datesOf(event) });
    else titles.add(clip(oneLine(cleanText(event.title)), 60));
  });
  // A calendar that is suddenly empty has more likely lost its sharing than its rota.
  if (shifts.length === 0 && titles.size === 0) throw new Error("it has no current or coming event");
  if (shifts.length === 0)
    throw new Error(`no event names a person. Map names such as "${[...titles][0]}" under feed_names`);
  return { shifts, unmatched: [...titles] };
}

/** Admins hear when a feed begins to fail and when it is back, and once of each event that names nobody. */
async function store(tx: Tx, rota: NamedRota, settings: string, copy: Copy | string): Promise<void> {
  await lockAllRotas(tx);
  const before = await feedOf(tx, rota);
  const tell = (say: Worded<string>) => tellAdmins(tx, (t) => `**${literal(rota.id)}**: ${literal(say(t))}`);
  const save = (outcome: Partial<typeof feeds.$inferInsert>) => {
    const row = { rota: rota.id, settings, triedAt: tx.now, ...outcome };
    return tx.insert(feeds).values(row).onConflictDoUpdate({ target: feeds.rota, set: row });
  };
  if (typeof copy === "string") {
    await save({ problem: copy });
    if (before?.problem) return;
    return tell((t) =>
      t(
        `Its calendar feed cannot be read: ${copy}. Check feed_url. Any shifts fetched earlier stay in force.`,
        `无法读取其日历订阅：${copy}。请检查 feed_url。此前获取的班次仍然有效。`,
      ),
    );
  }
  const { shifts, unmatched } = copy;
  const heldUntil = await copyEvents(tx, rota.id, shifts, before?.heldUntil);
  const people = [...new Set(shifts.map(({ person }) => person))];
  await save({ fetchedAt: tx.now, problem: null, unmatched, people, heldUntil });
  tx.publish({ type: "nudge", job: HANDOVER_JOB });
  if (before?.problem) await tell((t) => t("Its calendar feed can be read again.", "其日历订阅已恢复。"));
  const titles = unmatched.filter((title) => !before?.unmatched.includes(title)).slice(0, TITLES_SHOWN);
  if (titles.length === 0) return;
  await tell((t) =>
    t(
      `Events in its calendar feed name nobody under [people], and are left out: "${titles.join('", "')}". Map the names under feed_names.`,
      `其日历订阅中的这些日程未对应 [people] 中的任何人，已忽略：“${titles.join("”、“")}”。请在 feed_names 中配置对应关系。`,
    ),
  );
}

export function fetchFeeds(runtime: Runtime, rotas: NamedRota[]): Job {
  const { db, clock, log, redact } = runtime;
  const stopping = new AbortController();
  async function fetchIfDue(rota: NamedRota, url: string): Promise<void> {
    const settings = createHash("sha256")
      .update(JSON.stringify([url, rota.feed_names, rota.timezone]))
      .digest("hex");
    const last = await feedOf(db, rota);
    if (last?.settings === settings && later(last.triedAt, rota.feed_every) > clock.now()) return;
    const copy = await fetchCopy(rota, url, runtime, stopping.signal).catch((error) =>
      clip(oneLine(cleanText(redact(describeError(error)))), 200),
    );
    if (stopping.signal.aborted) return;
    if (typeof copy === "string") log.warn({ rota: rota.id, problem: copy }, "A rota's calendar feed cannot be read");
    await transact(runtime, (tx) => store(tx, rota, settings, copy));
  }
  return {
    name: "rota-feeds",
    role: "gateway",
    everyMs: Math.max(SECOND_MS, Math.min(MINUTE_MS, ...rotas.map(({ feed_every }) => feed_every))),
    exclusive: true,
    async run() {
      await configStored(runtime);
      if (runtime.directory.isOutdated) return;
      await Promise.all(rotas.map((rota) => rota.feed_url && fetchIfDue(rota, rota.feed_url)));
    },
    windDown: () => stopping.abort(),
  };
}
