import type { Entries } from "../../core/entries/entries.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { accounts } from "../../core/people/tables.ts";
import { grant } from "./grant.ts";
import { link, unlink } from "./link.ts";
import { linkRoutes } from "./link-routes.ts";
import { peopleRoutes } from "./routes.ts";
import { whoami } from "./senders.ts";
import { accessRequests } from "./tables.ts";

/** Whose an account is, and what role it has. */
export const peopleFeature = defineFeature({
  checkConfig(_config: unknown, references, directory) {
    for (const [name, { accounts }] of directory.people) {
      for (const [at, account] of accounts.entries()) {
        const owner = directory.personWith(account)?.name;
        const shared = owner !== name && `is also an account of [people.${owner}]. Remove it from one of them.`;
        references.report(["people", name, "accounts", at], directory.problemWithChannel(account.channel) ?? shared);
      }
    }
  },
  retention: { kept: { madeByPeople: [accounts, accessRequests] } },
  helpGroup: "chats",
  open: (runtime, _config: unknown, { entries }: { entries: Entries }) => ({
    commands: [link, unlink, whoami, grant(entries)],
    routes(server) {
      peopleRoutes(server, runtime, entries);
      linkRoutes(server, runtime);
    },
  }),
});
