import { didYouMean } from "../../core/config/suggest.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { contacts } from "../../core/people/tables.ts";
import { onceExpired } from "../../core/retention/policy.ts";
import { contact } from "./command.ts";
import { contactRoutes } from "./routes.ts";
import { contactCodes } from "./tables.ts";

/** People's numbers and addresses, and the proof that they are theirs. */
export const contactsFeature = defineFeature({
  checkConfig(_config: unknown, references, { people, notifiers, channels }) {
    for (const id of notifiers.keys()) {
      const isTaken = channels.has(id) && `is also the name of [channels.${id}]. Rename one of them.`;
      references.report(["notifiers", id], isTaken);
    }
    for (const { name, contacts } of people.values()) {
      for (const [at, { channel, address }] of contacts.entries()) {
        const problem = notifiers.has(channel)
          ? notifiers.get(channel)?.problemWithAddress(address)
          : `there is no [notifiers.${channel}] table.${didYouMean(channel, [...notifiers.keys()])}`;
        references.report(["people", name, "contacts", at], problem);
      }
    }
  },
  retention: { sweep: { records: [onceExpired(contactCodes.forgetAt)] }, kept: { madeByPeople: [contacts] } },
  helpGroup: "chats",
  open: (runtime) => ({ commands: [contact], routes: (server) => contactRoutes(server, runtime) }),
});
