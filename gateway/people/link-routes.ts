import { and, isNotNull, sql } from "drizzle-orm";
import { z } from "zod";
import { directChatWith } from "../../core/chat/directory.ts";
import { splitAtColon } from "../../core/chat/targets.ts";
import { listOf, noContent, page, plainText, routesAbout, type Server } from "../../core/http/routes.ts";
import { accountSchema } from "../../core/http/schemas.ts";
import { identify } from "../../core/people/accounts.ts";
import { accounts } from "../../core/people/tables.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { Refusal } from "../../core/util/errors.ts";
import { accountPaging, after, cursorOf, byAccount as params } from "./account-paging.ts";
import { endLink, type Link, makeLink } from "./links.ts";

const { forAdmins } = routesAbout("People");

const body = z.strictObject({
  linkedTo: plainText
    .regex(/^[^:]+:./s, "must be person:NAME or CHANNEL:USER")
    .describe("person:NAME, or an account that has access, as CHANNEL:USER"),
});

const linkSchema = accountSchema
  .extend({ linkedTo: z.string().describe("The actor that it acts as") })
  .meta({ id: "AccountLink" });

function checkChannel({ directory }: Tx, channel: string): void {
  const problem = directory.problemWithChannel(channel);
  if (problem) throw new Refusal(404, "no_such_channel", `Nothing was linked: ${problem}`);
}

/** An account stands for whoever it acts as, as it does when it sends `/link`. */
async function ownerNamed(tx: Tx, written: string): Promise<Pick<Link, "to" | "tell">> {
  const [channel = "", user = ""] = splitAtColon(written) ?? [];
  if (channel === "person") {
    if (tx.directory.people.has(user)) return { to: written, tell: await tx.directory.resolve(tx, [written], tx.now) };
    throw new Refusal(404, "no_such_person", `There is no [people.${user}] table. GET /api/people lists them.`);
  }
  checkChannel(tx, channel);
  const { id, role } = await identify(tx, tx.directory, { channel, user }, user);
  if (role === "none") throw new Refusal(409, "no_access", `${written} has no access. Give it a role first.`);
  return { to: id, tell: [directChatWith({ channel, user })] };
}

export function linkRoutes(server: Server, runtime: Runtime): void {
  const response = { 200: listOf(linkSchema) };
  server.get(
    "/api/links",
    forAdmins("List the accounts that act as another", { querystring: accountPaging, response }),
    async ({ query: { limit, cursor } }) => {
      const { channel, user, linkedTo } = accounts;
      const rows = await runtime.db
        .select({ channel, user, linkedTo: sql<string>`${linkedTo}` })
        .from(accounts)
        .where(and(isNotNull(linkedTo), after(accounts, cursor)))
        .orderBy(channel, user)
        .limit(limit);
      return page(rows, limit, cursorOf);
    },
  );

  server.put(
    "/api/links/:channel/:user",
    forAdmins("Link an account, as /link does", { params, body, response: { 200: linkSchema } }),
    ({ params: account, body: { linkedTo }, actor }) =>
      transact(runtime, async (tx) => {
        checkChannel(tx, account.channel);
        const person = tx.directory.personWith(account);
        if (person) {
          const message = `That account belongs to [people.${person.name}] in the config. Change it there.`;
          throw new Refusal(409, "set_in_config", message);
        }
        const owner = await ownerNamed(tx, linkedTo);
        if (owner.to === cursorOf(account)) {
          throw new Refusal(409, "same_account", `${linkedTo} is this account, or acts as it. Name another.`);
        }
        if (!(await makeLink(tx, { account, ...owner, allowedBy: actor }, actor))) {
          throw new Refusal(409, "shut_out", "An admin has shut this account out. Give it a role first.");
        }
        return { ...account, linkedTo: owner.to };
      }),
  );

  server.delete(
    "/api/links/:channel/:user",
    forAdmins("Unlink an account, as /unlink does", { params, response: noContent }),
    async ({ params: account, actor }, reply) => {
      if (!(await transact(runtime, (tx) => endLink(tx, account, actor)))) {
        throw new Refusal(404, "not_linked", "This account is not linked. GET /api/links lists those that are.");
      }
      return reply.status(204).send();
    },
  );
}
