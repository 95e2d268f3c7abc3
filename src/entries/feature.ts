import { z } from "zod";
import { audit } from "../../core/audit/audit.ts";
import type { Entries } from "../../core/entries/entries.ts";
import { entriesRetention } from "../../core/entries/stored.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { answerIn, routesAbout, type Server } from "../../core/http/routes.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { Refusal, UsageError } from "../../core/util/errors.ts";
import { EDITABLE } from "./editable.ts";
import { entryRoutes } from "./entry-routes.ts";
import { exportEntries } from "./export.ts";
import { type Live, reloadedSchema, statusSchema } from "./service.ts";

const { forAdmins } = routesAbout("Config");
const TOML = "application/toml";

/** Changing the config while Dutyroom runs. */
export const liveConfigFeature = defineFeature({
  retention: entriesRetention,
  open: (runtime, _config: unknown, { live, entries }: { live: Live; entries: Entries }) => ({
    routes(server) {
      configRoutes(server, runtime, live);
      for (const editable of EDITABLE) entryRoutes(server, runtime, live, entries, editable);
    },
  }),
});

function configRoutes(server: Server, runtime: Runtime, live: Live): void {
  server.get(
    "/api/config",
    forAdmins("Show what of the config is not in effect, and why", { response: { 200: statusSchema } }),
    () => live.catchUp().then(() => live.status()),
  );

  server.post(
    "/api/config/reload",
    forAdmins("Apply the config files, in every process", {
      description: "If the files are wrong, the answer is 400 and nothing changes.",
      response: { 200: reloadedSchema },
    }),
    ({ actor }) =>
      live.reload(actor).catch((error) => {
        if (!(error instanceof UsageError)) throw error;
        throw new Refusal(400, "invalid_config", `Nothing was changed. ${error.message}`);
      }),
  );

  server.get(
    "/api/config/export",
    forAdmins("Export people, teams, rotas, policies, routes and services as TOML", {
      querystring: z.object({ only: z.enum(["stored"]).optional().describe("Leave out the entries from files") }),
      response: answerIn(TOML),
    }),
    async ({ actor, query }, reply) => {
      const toml = await exportEntries(runtime, live, query.only === "stored");
      // It has people's numbers and addresses.
      await transact(runtime, (tx) => audit(tx, { actor, action: "config.exported", details: {} }));
      return reply.type(`${TOML}; charset=utf-8`).header("cache-control", "no-store").send(toml);
    },
  );
}
