import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { callbackOf, intake, withRawBodies } from "../../core/http/callbacks.ts";
import { byName, listOf, routesAbout, type Server, whole } from "../../core/http/routes.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { decodeText } from "../../core/util/decode.ts";
import { cleanText } from "../../core/util/text.ts";
import { ALERT_SEVERITIES } from "../alerts/alert.ts";
import { sourceNamed } from "../alerts/intake.ts";
import { demandProof } from "../alerts/senders/proof.ts";
import { type MonitorsConfig, monitorsIn } from "./config.ts";
import { firstRowOf, noteCall } from "./states.ts";
import { MONITOR_STATES, monitors } from "./tables.ts";

const LONGEST_OUTPUT = 2000;

const monitorSchema = z
  .object({
    id: z.string(),
    state: z.enum(MONITOR_STATES).describe("`waiting` has not called yet, and is not late"),
    periodSeconds: z.number().nullable(),
    cron: z.string().nullable(),
    timezone: z.string(),
    graceSeconds: z.number(),
    severity: z.enum(ALERT_SEVERITIES),
    labels: z.record(z.string(), z.string()),
    calledAt: z.date().nullable().describe("Its last call"),
    dueAt: z.date().describe("When its next call counts as missing"),
  })
  .meta({ id: "Monitor" });

const withOutcome = byName.extend({
  outcome: z.string().regex(/^(fail|\d{1,10})$/, 'must be "fail" or the exit status of the job'),
});

export type MonitorRoutesConfig = MonitorsConfig & { server: { max_alert_body_bytes: number } };

export function monitorRoutes(server: Server, runtime: Runtime, config: MonitorRoutesConfig): void {
  async function hear(request: FastifyRequest, id: string, hasFailed: boolean) {
    const table = sourceNamed(runtime, id, config.monitors, "monitors");
    const call = callbackOf(request);
    demandProof("absent", call, table.secret, `monitors.${id}`);
    const monitor = { id, timezone: config.incidents.timezone, ...table };
    const failure = hasFailed ? { output: outputIn(call.body, runtime) } : undefined;
    const { state, dueAt } = await transact(runtime, (tx) => noteCall(tx, monitor, failure));
    return { state, dueAt };
  }

  withRawBodies(server, (raw) => {
    const bodyLimit = config.server.max_alert_body_bytes;
    const ran = { ...intake("Say that a monitored job has run"), bodyLimit };
    const ended = routesAbout("Intake").forAnyone("Say how a monitored job has ended", { params: withOutcome });
    for (const method of ["get", "post"] as const) {
      raw[method]("/monitors/:id", ran, (request) => hear(request, request.params.id, false));
      raw[method]("/monitors/:id/:outcome", { ...ended, bodyLimit }, (request) =>
        hear(request, request.params.id, Number(request.params.outcome) !== 0),
      );
    }
  });

  server.get(
    "/api/monitors",
    routesAbout("Sources").forViewers("List the heartbeat monitors", { response: { 200: listOf(monitorSchema) } }),
    async () => {
      const rows = new Map((await runtime.db.select().from(monitors)).map((row) => [row.id, row]));
      return whole(
        monitorsIn(config).map((monitor) => {
          const { id, period, cron = null, timezone, grace, severity, labels } = monitor;
          const { state, calledAt, dueAt } = rows.get(id) ?? firstRowOf(monitor, runtime.clock.now());
          const times = { periodSeconds: period ? period / SECOND_MS : null, graceSeconds: grace / SECOND_MS };
          return { id, state, cron, timezone, ...times, severity, labels, calledAt, dueAt };
        }),
      );
    },
  );
}

/** A log says why a job failed at its end. Much more than is kept is searched for secrets, so that no cut hides one. */
function outputIn(body: Buffer, { redact }: Runtime): string {
  const end = cleanText(decodeText(body).slice(-32 * LONGEST_OUTPUT));
  return cleanText(redact(end).trim().slice(-LONGEST_OUTPUT));
}
