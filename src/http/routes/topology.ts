import { viewer } from "../../../core/http/routes.ts";
import { topologyOf, topologySchema } from "../../../ops/sources/topology.ts";
import type { Routes } from "../api.ts";

const schema = {
  summary: "Show the metrics that diagnosis recognises, those that it leaves unread, and the graph of services",
  tags: ["Sources"],
  response: { 200: topologySchema.meta({ id: "Topology" }) },
};

export const topologyRoutes: Routes = async (server, { runtime, config }) => {
  server.get("/api/topology", { config: viewer, schema }, ({ signal }) =>
    topologyOf(config, runtime.clock, { signal, redact: runtime.redact }),
  );
};
