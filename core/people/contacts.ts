import { sql } from "drizzle-orm";
import type { Account, Directory, Person } from "../chat/directory.ts";
import type { Contact, NotifierAddress } from "../chat/ways.ts";
import { asIs, lookup } from "../db/batched.ts";
import type { Db } from "../db/store.ts";
import { distinctBy } from "../util/collections.ts";
import { accountsOf } from "./accounts.ts";
import { contacts } from "./tables.ts";

const urgentWaysOf = ({ channels }: Directory, { channel, user }: Account): Contact[] =>
  (channels.get(channel)?.urgent ?? []).map((way) => ({ way, channel, address: user }));

export const formatContact = ({ channel, address }: NotifierAddress): string => `${channel}:${address}`;

/** None where its notifier has left the config, or has become one of another kind. */
export function waysOf({ notifiers }: Directory, { channel, address }: NotifierAddress): Contact[] {
  const notifier = notifiers.get(channel);
  return !notifier || notifier.problemWithAddress(address)
    ? []
    : notifier.ways.map((way) => ({ way, channel, address }));
}

const inOrder = (directory: Directory, addresses: NotifierAddress[], accounts: Account[]): Contact[] => [
  ...distinctBy(addresses, formatContact).flatMap((address) => waysOf(directory, address)),
  ...accounts.flatMap((account) => urgentWaysOf(directory, account)),
];

const verified = lookup(
  { person: "text" },
  ({ person }) => sql`select channel, address from ${contacts} where person = ${person} order by verified_at, 1, 2`,
  asIs<NotifierAddress>,
);

/** Those that a person has proved with a code, oldest first. */
export const verifiedContactsOf = (db: Db, person: string): Promise<NotifierAddress[]> => verified(db, { person });

/** What the config alone gives a person, for checks that have no database. */
export const configuredContactsOf = (directory: Directory, person: Person): Contact[] =>
  inOrder(directory, person.contacts, person.accounts);

/** Every verified way to a person, in the order to try them. */
export const contactsOf = async (db: Db, directory: Directory, person: Person): Promise<Contact[]> =>
  inOrder(
    directory,
    [...person.contacts, ...(await verifiedContactsOf(db, person.name))],
    await accountsOf(db, person),
  );
