import { z } from "zod";
import { defineFeature } from "../../core/features/feature.ts";
import { dateOrTime, routesAbout, type Server } from "../../core/http/routes.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { Refusal, UsageError } from "../../core/util/errors.ts";
import { recentLabels, recentlyFired } from "../../ops/dry-runs/recent.ts";
import { type DryRunConfig, testedSchema, testLabels } from "../../ops/dry-runs/test-labels.ts";
import { compareOn, trialSchema } from "../../ops/dry-runs/trial.ts";
import { type Roster, rosterAt } from "../../ops/paging/turns.ts";
import type { Live } from "../entries/service.ts";
import { withDisabled } from "./disabled.ts";
import { proposalSchema, withProposal } from "./proposal.ts";

const { forViewers, forOperators } = routesAbout("Routing");

/** Says where alerts would go, without sending any. */
export const dryRunsFeature = defineFeature({
  open: (runtime, config: DryRunConfig, { live }: { live: Live }) => ({
    routes: (server) => dryRunRoutes(server, runtime, config, live),
  }),
});

/** Thousands of alerts ask about the same few rotas. */
function askingOnce({ coverOf, ...roster }: Roster): Roster {
  const covers = new Map<string, ReturnType<Roster["coverOf"]>>();
  return {
    ...roster,
    coverOf(rota) {
      const cover = covers.get(rota) ?? coverOf(rota);
      covers.set(rota, cover);
      return cover;
    },
  };
}

function dryRunRoutes(server: Server, runtime: Runtime, usable: DryRunConfig, live: Live): void {
  const { db, clock, directory } = runtime;
  // A command line's own process is not given the alert sources, so they are taken from what is in effect.
  const present = async () => withDisabled({ ...usable, ...(await live.catchUp()).config }, runtime.disabled);

  server.post(
    "/api/routes/test",
    forViewers("Say where an alert with these labels would go, and whom it would wake", {
      body: z.strictObject({
        labels: z.record(z.string(), z.string()),
        source: z.string().optional().describe("Default: the first Alertmanager, or else the first source"),
        at: dateOrTime.optional().describe("Default: now"),
      }),
      response: { 200: testedSchema },
    }),
    async ({ body: { at = clock.now(), ...asked } }) => {
      const config = await present();
      const roster = await rosterAt(db, config.rotas, at);
      return testLabels({ config, directory, roster }, { ...asked, at }).catch((error) => {
        throw error instanceof UsageError ? new Refusal(400, "no_such_source", error.message) : error;
      });
    },
  );

  server.post(
    "/api/routes/try",
    forOperators("Try changed routes on recent alerts, without applying them", {
      body: proposalSchema,
      response: { 200: trialSchema.extend({ warnings: z.array(z.string()) }) },
    }),
    async ({ body }) => {
      const config = await present();
      const { warnings, ...proposed } = await withProposal(live, config, body);
      const roster = askingOnce(await rosterAt(db, config.rotas, clock.now()));
      const recent = await recentlyFired(db, clock.now());
      return { ...(await compareOn(recent, { config, directory, roster }, { ...proposed, roster })), warnings };
    },
  );

  server.get(
    "/api/routes/labels",
    forViewers("List the names of the labels that recent alerts had", {
      response: { 200: z.object({ alerts: z.int(), days: z.int(), labels: z.array(z.string()) }) },
    }),
    () => recentLabels(db, clock.now()),
  );
}
