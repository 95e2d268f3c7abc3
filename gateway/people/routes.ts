import { and, eq, isNotNull, or } from "drizzle-orm";
import { z } from "zod";
import { audit } from "../../core/audit/audit.ts";
import type { Entries } from "../../core/entries/entries.ts";
import { FOLLOW_CONFIG } from "../../core/entries/stored.ts";
import { listOf, noContent, page, routesAbout, type Server, whole } from "../../core/http/routes.ts";
import { accountSchema, roleSchema } from "../../core/http/schemas.ts";
import { accountsOf } from "../../core/people/accounts.ts";
import { accounts } from "../../core/people/tables.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { Refusal } from "../../core/util/errors.ts";
import { accountPaging, after, byAccount, cursorOf } from "./account-paging.ts";
import { grantAccess } from "./grant.ts";
import { accessRequests } from "./tables.ts";

const { forOperators, forAdmins } = routesAbout("People");

const personSchema = z
  .object({ name: z.string(), role: roleSchema, accounts: z.array(accountSchema) })
  .meta({ id: "Person" });

const knownAccountSchema = accountSchema
  .extend({
    role: roleSchema.nullable().describe("What an admin granted to it"),
    linkedTo: z.string().nullable().describe("The actor that it acts as"),
  })
  .meta({ id: "KnownAccount" });

const accessRequestSchema = accountSchema
  .extend({ name: z.string().describe("As the sender chose it"), chat: z.string(), at: z.date() })
  .meta({ id: "AccessRequest" });

export function peopleRoutes(server: Server, runtime: Runtime, entries: Entries): void {
  const { db, directory } = runtime;

  server.get(
    "/api/people",
    forOperators("List the people in the config", { response: { 200: listOf(personSchema) } }),
    async () => {
      const people = [...directory.people.values()];
      return whole(await Promise.all(people.map(async (one) => ({ ...one, accounts: await accountsOf(db, one) }))));
    },
  );

  server.get(
    "/api/accounts",
    forAdmins("List the accounts that were granted a role or linked", {
      querystring: accountPaging,
      response: { 200: listOf(knownAccountSchema) },
    }),
    async ({ query: { limit, cursor } }) => {
      const isKnown = or(isNotNull(accounts.role), isNotNull(accounts.linkedTo));
      const all = db
        .select()
        .from(accounts)
        .where(and(isKnown, after(accounts, cursor)));
      return page(await all.orderBy(accounts.channel, accounts.user).limit(limit), limit, cursorOf);
    },
  );

  server.put(
    "/api/accounts/:channel/:user",
    forAdmins("Give an account a role, or shut it out with `none`", {
      params: byAccount,
      body: z.strictObject({
        role: roleSchema,
        name: z.string().min(1).optional().describe("Makes a stored person of it, who can be paged"),
      }),
      response: { 200: knownAccountSchema },
    }),
    async ({ params: account, body: { role, name }, actor }) => {
      const problem = directory.problemWithChannel(account.channel);
      if (problem) throw new Refusal(404, "no_such_channel", `Nothing was granted: ${problem}`);
      await transact(runtime, (tx) => grantAccess(tx, entries, { account, role, name }, actor));
      await runtime.background.runNow(FOLLOW_CONFIG);
      return { ...account, role, linkedTo: null };
    },
  );

  server.get(
    "/api/access-requests",
    forAdmins("List who was turned away and waits for a role", {
      querystring: accountPaging,
      response: { 200: listOf(accessRequestSchema) },
    }),
    async ({ query: { limit, cursor } }) => {
      const { channel, user } = accessRequests;
      const all = db.select().from(accessRequests).where(after(accessRequests, cursor));
      return page(await all.orderBy(channel, user).limit(limit), limit, cursorOf);
    },
  );

  server.delete(
    "/api/access-requests/:channel/:user",
    forAdmins("Dismiss a request for access", { params: byAccount, response: noContent }),
    async ({ params: account, actor }, reply) => {
      await transact(runtime, async (tx) => {
        const theirs = and(eq(accessRequests.channel, account.channel), eq(accessRequests.user, account.user));
        const [dismissed] = await tx.delete(accessRequests).where(theirs).returning();
        if (!dismissed) throw new Refusal(404, "no_such_request", "This account is not waiting for access.");
        await audit(tx, { actor, action: "access.dismissed", details: { account: cursorOf(account) } });
      });
      return reply.status(204).send();
    },
  );
}
