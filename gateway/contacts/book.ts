import { randomInt, randomUUID } from "node:crypto";
import { and, eq, gt, inArray, notInArray, sql } from "drizzle-orm";
import { audit, SERVER } from "../../core/audit/audit.ts";
import type { Person } from "../../core/chat/directory.ts";
import { halfWidth } from "../../core/chat/keyboard.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { type NotifierAddress, WAYS } from "../../core/chat/ways.ts";
import { whyMissed, withdraw } from "../../core/outbox/reach.ts";
import { summon } from "../../core/outbox/summon.ts";
import { outbox } from "../../core/outbox/tables.ts";
import { formatContact, verifiedContactsOf, waysOf } from "../../core/people/contacts.ts";
import { contacts } from "../../core/people/tables.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { DAY_MS, HOUR_MS, later, MINUTE_MS } from "../../core/util/clock.ts";
import { distinctBy } from "../../core/util/collections.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import { sameSecret } from "../../core/util/secrets.ts";
import { contactCodes } from "./tables.ts";
import { maskContact, readContact } from "./written.ts";

export const CODE_MINUTES = 10;
const TRIES = 5;
const CODES = { perHour: 5, perDay: 15 };
const MOST_CONTACTS = 10;

export const CONTACT_STATES = ["configured", "verified", "unverified"] as const;

export interface ListedContact extends NotifierAddress {
  state: (typeof CONTACT_STATES)[number];
  /** Why its code did not arrive. */
  problem?: string;
}

/** Somebody changing a person's contacts: themselves, or an admin. */
export interface Keeping {
  tx: Tx;
  person: Person;
  actor: Actor;
}

const isAt = (table: typeof contacts | typeof contactCodes, { name }: Person, { channel, address }: NotifierAddress) =>
  and(eq(table.person, name), eq(table.channel, channel), eq(table.address, address));

const isLiveCodeOf = (tx: Tx, { name }: Person) =>
  and(
    eq(contactCodes.person, name),
    gt(contactCodes.triesLeft, 0),
    gt(contactCodes.sentAt, later(tx.now, -CODE_MINUTES * MINUTE_MS)),
  );

/** So that requests sent side by side get no more codes or guesses than others. */
const lock = ({ tx, person }: Keeping) =>
  tx.execute(sql`select pg_advisory_xact_lock(hashtext(${`dutyroom contacts ${person.name}`}))`);

const record = ({ tx, actor, person }: Keeping, action: string, contact: NotifierAddress) =>
  audit(tx, { actor, action, details: { person: person.name, contact: maskContact(contact) } });

/** In the order in which they are tried, and then those whose code is still awaited. */
export async function listContacts({ tx, person }: Pick<Keeping, "tx" | "person">): Promise<ListedContact[]> {
  const listed: ListedContact[] = [
    ...person.contacts.map((contact) => ({ ...contact, state: "configured" as const })),
    ...(await verifiedContactsOf(tx, person.name)).map((contact) => ({ ...contact, state: "verified" as const })),
  ];
  const awaited = await tx.select().from(contactCodes).where(isLiveCodeOf(tx, person)).orderBy(contactCodes.sentAt);
  for (const { id, channel, address } of awaited)
    listed.push({ channel, address, state: "unverified", problem: await whyMissed(tx, id) });
  return distinctBy(listed, formatContact);
}

async function refuseTooMany(keeping: Keeping, contact: NotifierAddress): Promise<void> {
  const { tx, person } = keeping;
  const theirs = await listContacts(keeping);
  const known = theirs.find((other) => formatContact(other) === formatContact(contact));
  if (known && known.state !== "unverified") {
    throw new WordedRefusal(409, "already_verified", (t) =>
      t("That contact is verified already.", "该联系方式已验证。"),
    );
  }
  if (!known && theirs.length >= MOST_CONTACTS) {
    throw new WordedRefusal(409, "too_many_contacts", (t) =>
      t(
        `A person has at most ${MOST_CONTACTS} contacts. Remove one first.`,
        `每人最多 ${MOST_CONTACTS} 个联系方式，请先移除一个。`,
      ),
    );
  }
  const sentWithin = (ms: number) =>
    tx.$count(contactCodes, and(eq(contactCodes.person, person.name), gt(contactCodes.sentAt, later(tx.now, -ms))));
  if ((await sentWithin(HOUR_MS)) < CODES.perHour && (await sentWithin(DAY_MS)) < CODES.perDay) return;
  throw new WordedRefusal(429, "too_many_codes", (t) =>
    t(
      `A person gets at most ${CODES.perHour} codes an hour and ${CODES.perDay} a day. Try again later.`,
      `每人每小时最多接收 ${CODES.perHour} 个验证码，每天最多 ${CODES.perDay} 个。请稍后再试。`,
    ),
  );
}

async function endCodesFor({ tx, person }: Keeping, contact: NotifierAddress): Promise<void> {
  const ended = await tx
    .update(contactCodes)
    .set({ triesLeft: 0 })
    .where(isAt(contactCodes, person, contact))
    .returning();
  const tags = ended.map(({ id }) => id);
  if (tags.length > 0) await withdraw(tx, inArray(outbox.tag, tags));
}

/** Sends a code by the contact's mildest way. The contact is not paged until that code comes back. */
export async function addContact(keeping: Keeping, written: string): Promise<NotifierAddress> {
  const { tx, person } = keeping;
  const contact = readContact(tx.directory, written);
  const ways = waysOf(tx.directory, contact).map(({ way }) => way);
  const way = WAYS.find((mildest) => ways.includes(mildest));
  if (!way || tx.directory.notifiers.get(contact.channel)?.disabled) {
    throw new WordedRefusal(409, "notifier_disabled", (t) =>
      t(
        `The notifier ${contact.channel} is disabled, so no code can be sent. Ask an admin to run dutyroom doctor.`,
        `通知服务 ${contact.channel} 已停用，无法发送验证码。请管理员运行 dutyroom doctor。`,
      ),
    );
  }
  await lock(keeping);
  await refuseTooMany(keeping, contact);
  await endCodesFor(keeping, contact);
  const [id, code] = [randomUUID(), String(randomInt(100_000, 1_000_000))];
  const times = { sentAt: tx.now, forgetAt: later(tx.now, DAY_MS) };
  await tx.insert(contactCodes).values({ id, person: person.name, ...contact, code, triesLeft: TRIES, ...times });
  await summon(tx, {
    ...{ to: { ...contact, way }, person: person.name, severity: "info", purpose: "code", code, tag: id },
    say: (t) => ({
      title: t("is your Dutyroom code", "是你的值班室验证码"),
      text: t(
        `To be paged here as ${person.name}, send Dutyroom /contact verify and this code within ${CODE_MINUTES} minutes. If you did not ask for it, do nothing.`,
        `如需以 ${person.name} 的身份在此接收呼叫，请在 ${CODE_MINUTES} 分钟内向值班室发送 /contact verify 加上此验证码。如非本人操作，请忽略。`,
      ),
    }),
  });
  await record(keeping, "contact.added", contact);
  return contact;
}

export const wrongCode = () =>
  new WordedRefusal(400, "wrong_code", (t) =>
    t(
      `That code is wrong or has expired. A code lasts for ${CODE_MINUTES} minutes and ${TRIES} tries; add the contact again for a new one.`,
      `验证码错误或已过期。验证码 ${CODE_MINUTES} 分钟内有效，最多可试 ${TRIES} 次；重新添加联系方式可获取新的验证码。`,
    ),
  );

/** Nothing for a wrong code. That uses up a try, so the transaction has to commit all the same. */
export async function verifyContact(keeping: Keeping, typed: string): Promise<NotifierAddress | undefined> {
  const { tx, person } = keeping;
  await lock(keeping);
  const live = await tx.select().from(contactCodes).where(isLiveCodeOf(tx, person));
  const found = live.find(({ code }) => sameSecret(code, halfWidth(typed).replace(/[\s-]/g, "")));
  if (!found) {
    await tx
      .update(contactCodes)
      .set({ triesLeft: sql`${contactCodes.triesLeft} - 1` })
      .where(isLiveCodeOf(tx, person));
    return undefined;
  }
  const contact = { channel: found.channel, address: found.address };
  await endCodesFor(keeping, contact);
  await tx
    .insert(contacts)
    .values({ person: person.name, ...contact, verifiedAt: tx.now })
    .onConflictDoNothing();
  await record(keeping, "contact.verified", contact);
  return contact;
}

export async function removeContact(keeping: Keeping, contact: ListedContact): Promise<void> {
  const { tx, person } = keeping;
  if (contact.state === "configured") {
    throw new WordedRefusal(409, "set_in_config", (t) =>
      t(
        `That contact is set under [people.${person.name}]. An admin can remove it there.`,
        `该联系方式在 [people.${person.name}] 中配置，请管理员在那里移除。`,
      ),
    );
  }
  await endCodesFor(keeping, contact);
  await tx.delete(contacts).where(isAt(contacts, person, contact));
  await record(keeping, "contact.removed", contact);
}

/** So that somebody who is later given the same name is not paged on their phone. */
export async function forgetContactsOfRemoved(tx: Tx): Promise<void> {
  const names = [...tx.directory.people.keys()];
  await tx.delete(contactCodes).where(notInArray(contactCodes.person, names));
  for (const contact of await tx.delete(contacts).where(notInArray(contacts.person, names)).returning()) {
    const details = { person: contact.person, contact: maskContact(contact) };
    await audit(tx, { actor: SERVER, action: "contact.removed", details });
  }
}
