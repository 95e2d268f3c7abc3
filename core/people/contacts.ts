import type { Account, Directory, Person } from "../chat/directory.ts";
import type { Contact } from "../chat/ways.ts";
import type { Db } from "../db/store.ts";
import { accountsOf } from "./accounts.ts";

const urgentWaysOf = ({ channels }: Directory, { channel, user }: Account): Contact[] =>
  (channels.get(channel)?.urgent ?? []).map((way) => ({ way, channel, address: user }));

/** What the config alone gives a person, for checks that have no database. */
export const configuredContactsOf = (directory: Directory, person: Person): Contact[] =>
  person.accounts.flatMap((account) => urgentWaysOf(directory, account));

/** Every verified way to a person, in the order to try them. */
export const contactsOf = async (db: Db, directory: Directory, person: Person): Promise<Contact[]> =>
  (await accountsOf(db, person)).flatMap((account) => urgentWaysOf(directory, account));
