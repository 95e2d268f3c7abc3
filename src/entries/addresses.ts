import { splitAtColon } from "../../core/chat/targets.ts";
import type { Table } from "../../core/config/table.ts";

/** For the audit log, and for whoever is neither an admin nor that person. A contact keeps its notifier's name. */
export function withoutAddresses(section: string, entry: Table): Table {
  if (section !== "people" || !Array.isArray(entry.contacts)) return entry;
  return { ...entry, contacts: entry.contacts.map((contact) => `${splitAtColon(String(contact))?.[0] ?? ""}:…`) };
}
