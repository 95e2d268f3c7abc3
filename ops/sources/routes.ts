import { z } from "zod";
import { byName, listOf, routesAbout, type Server, whole } from "../../core/http/routes.ts";
import { checkSchema } from "../../core/http/schemas.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { Refusal } from "../../core/util/errors.ts";
import type { AlertsConfig } from "../alerts/senders/registry.ts";
import type { ChangesConfig } from "../changes/config.ts";
import { examineSource } from "./probe.ts";
import { type TopologyConfig, topologyOf, topologySchema } from "./topology.ts";

const { forViewers, forAdmins } = routesAbout("Sources");

const sourceSchema = z
  .object({
    id: z.string(),
    kind: z.enum(["data", "alerts", "changes"]),
    type: z.string(),
    runOn: z.string().optional().describe("The label of the workers that reach it"),
    intakeUrl: z.string().optional().describe("Where it posts; only a path without server.public_url"),
    deliverTo: z.array(z.string()).optional(),
  })
  .meta({ id: "Source" });

const disabledSchema = z.object({ section: z.string(), id: z.string(), reason: z.string() });

export type SourceRoutesConfig = TopologyConfig & AlertsConfig & ChangesConfig;

type Source = z.output<typeof sourceSchema>;

export function sourceRoutes(server: Server, runtime: Runtime, config: SourceRoutesConfig, publicUrl?: string): void {
  const intake = (kind: "alerts" | "changes", id: string, type: string): Source => ({
    ...{ id, kind, type },
    intakeUrl: `${publicUrl ?? ""}/${kind}/${id}`,
  });

  server.get(
    "/api/sources",
    forViewers("List the enabled data, alert and change sources", { response: { 200: listOf(sourceSchema) } }),
    async () =>
      whole([
        ...Object.entries(config.sources).map(
          ([id, { type, run_on }]): Source => ({ id, kind: "data", type, runOn: run_on }),
        ),
        ...Object.entries(config.alert_sources).map(([id, { type, deliver_to }]) => ({
          ...intake("alerts", id, type),
          deliverTo: deliver_to,
        })),
        ...Object.entries(config.change_sources).map(([id, { type }]) => intake("changes", id, type)),
      ]),
  );

  server.get(
    "/api/disabled",
    forViewers("List the tables of the config that a missing secret has disabled", {
      response: { 200: listOf(disabledSchema) },
    }),
    async () => whole(runtime.redact(runtime.disabled)),
  );

  server.post(
    "/api/sources/:id/check",
    forAdmins("Try a data source's address and credentials", {
      description: "The gateway makes the same small read as `dutyroom doctor`.",
      params: byName,
      response: { 200: checkSchema },
    }),
    async ({ params: { id } }) => {
      const settings = Object.hasOwn(config.sources, id) && config.sources[id];
      if (!settings)
        throw new Refusal(404, "no_such_source", `There is no enabled [sources.${id}] table in the config.`);
      return runtime.redact(await examineSource(id, settings, config.worker.labels, runtime.redact));
    },
  );

  server.get(
    "/api/topology",
    forViewers("Show the metrics that diagnosis recognises, those that it leaves unread, and the graph of services", {
      response: { 200: topologySchema.meta({ id: "Topology" }) },
    }),
    ({ signal }) => topologyOf(config, runtime.clock, { signal, redact: runtime.redact }),
  );
}
