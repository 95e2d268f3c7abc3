import { createHash } from "node:crypto";
import { z } from "zod";
import type { Actor } from "../../core/chat/roles.ts";
import { WAYS } from "../../core/chat/ways.ts";
import { byName, listOf, noContent, plainText, routesAbout, type Server, whole } from "../../core/http/routes.ts";
import { formatContact, waysOf } from "../../core/people/contacts.ts";
import { personForSelfOrAdmin } from "../../core/people/own.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { Refusal } from "../../core/util/errors.ts";
import {
  addContact,
  CONTACT_STATES,
  type Keeping,
  type ListedContact,
  listContacts,
  removeContact,
  verifyContact,
  wrongCode,
} from "./book.ts";
import { LONGEST_CONTACT } from "./written.ts";

const { forViewers } = routesAbout("People");

const contactSchema = z
  .object({
    id: z.string(),
    notifier: z.string(),
    address: z.string(),
    ways: z.array(z.enum(WAYS)),
    state: z.enum(CONTACT_STATES).describe("One that is configured is under [people], and is changed there"),
    problem: z.string().optional().describe("Why its code may not have arrived"),
  })
  .meta({ id: "Contact" });

const ofAPerson = { description: "For the person themselves, or an admin.", params: byName };

/** It stands for the address in a path, which proxies log. */
const idOf = (contact: ListedContact): string =>
  createHash("sha256").update(formatContact(contact)).digest("hex").slice(0, 6);

export function contactRoutes(server: Server, runtime: Runtime): void {
  const { directory } = runtime;

  const show = (contact: ListedContact) => ({
    ...{ ...contact, id: idOf(contact), notifier: contact.channel },
    ways: waysOf(directory, contact).map(({ way }) => way),
  });

  function keep<T>(
    { params, actor }: { params: { id: string }; actor: Actor },
    work: (keeping: Keeping) => Promise<T>,
  ) {
    const refusal = new Refusal(
      403,
      "not_your_contacts",
      "A person's contacts are for them and admins. Sign in as them.",
    );
    const person = personForSelfOrAdmin(directory, actor, params.id, refusal);
    return transact(runtime, (tx) => work({ tx, person, actor }));
  }

  server.get(
    "/api/people/:id/contacts",
    forViewers("List a person's contacts", { ...ofAPerson, response: { 200: listOf(contactSchema) } }),
    async (request) => whole((await keep(request, listContacts)).map(show)),
  );

  server.post(
    "/api/people/:id/contacts",
    forViewers("Add a contact, and send it a code", {
      ...ofAPerson,
      body: z.strictObject({ contact: plainText.max(LONGEST_CONTACT).describe("NOTIFIER:ADDRESS") }),
      response: { 202: contactSchema },
    }),
    async (request, reply) => {
      const added = await keep(request, (keeping) => addContact(keeping, request.body.contact));
      return reply.status(202).send(show({ ...added, state: "unverified" }));
    },
  );

  server.post(
    "/api/people/:id/contacts/verify",
    forViewers("Prove a contact with its code", {
      ...ofAPerson,
      body: z.strictObject({ code: plainText.max(20) }),
      response: { 200: contactSchema },
    }),
    async (request) => {
      const verified = await keep(request, (keeping) => verifyContact(keeping, request.body.code));
      if (!verified) throw wrongCode();
      return show({ ...verified, state: "verified" });
    },
  );

  server.delete(
    "/api/people/:id/contacts/:contact",
    forViewers("Remove a contact", {
      ...ofAPerson,
      params: byName.extend({ contact: z.string() }),
      response: noContent,
    }),
    async (request, reply) => {
      await keep(request, async (keeping) => {
        const contact = (await listContacts(keeping)).find((one) => idOf(one) === request.params.contact);
        if (!contact) throw new Refusal(404, "no_such_contact", "They have no contact with this id.");
        await removeContact(keeping, contact);
      });
      return reply.status(204).send();
    },
  );
}
