import { z } from "zod";
import { counted } from "../../../analysis/amounts.ts";
import type { HttpSettings } from "../../../clients/http.ts";
import type { Named } from "../../../clients/settings.ts";
import type { PackedTrace } from "../../../diagnosis/signals/traces/trace.ts";
import { fewAtATime, Remote } from "../../toolkit/remote.ts";
import { tempoTraces } from "../otlp.ts";
import type { TracePage, TraceQuery, TraceStore } from "../store.ts";

/** A search gives only ids, and each trace is one more request. */
const TRACES_A_SEARCH = 20;

const searchReply = z.object({
  traces: z.array(z.object({ traceID: z.string().regex(/^[\da-f]{1,32}$/i) })).default([]),
  metrics: z.object({ completedJobs: z.number().default(0), totalJobs: z.number().default(0) }).prefault({}),
});

export const tempoStore = (source: Named<HttpSettings>): TraceStore => ({
  id: source.id,
  find: (query, context) => findTraces(new Remote("Tempo", source, context), query),
  async get(id, context) {
    const traces = await readTrace(new Remote("Tempo", source, context), id);
    return { traces, cut: false, gaps: [], query: `/api/traces/${id}` };
  },
});

async function findTraces(tempo: Remote, query: TraceQuery): Promise<TracePage> {
  const { service, failed, leastMs, fromMs, toMs } = query;
  const limit = Math.min(TRACES_A_SEARCH, query.limit ?? TRACES_A_SEARCH);
  const conditions = [
    service && `resource.service.name = ${JSON.stringify(service)}`,
    failed && "status = error",
    leastMs && `duration >= ${leastMs}ms`,
  ];
  const traceQl = `{${conditions.filter(Boolean).join(" && ")}}`;
  const { traces: listed, metrics } = await tempo.ask(searchReply, "/api/search", {
    q: traceQl,
    start: `${Math.floor(fromMs / 1000)}`,
    end: `${Math.ceil(toMs / 1000)}`,
    limit: `${limit}`,
  });
  const ids = listed.slice(0, limit).map(({ traceID }) => traceID.padStart(32, "0"));
  const traces = (await fewAtATime(ids, (id) => readTrace(tempo, id))).flat();
  const cut = ids.length === limit;
  const gaps: string[] = [];
  // Tempo also stops early, and rightly, once it has reached the limit.
  if (!cut && metrics.completedJobs < metrics.totalJobs)
    gaps.push(`${tempo.name} finished only ${metrics.completedJobs} of ${metrics.totalJobs} parts of a search.`);
  if (traces.length < ids.length)
    gaps.push(`${tempo.name} listed ${counted(ids.length - traces.length, "trace")} that it then could not give.`);
  return { traces, cut, gaps, query: traceQl };
}

async function readTrace(tempo: Remote, id: string): Promise<PackedTrace[]> {
  const reply = await tempo.send(`/api/traces/${id}`);
  // A page that is not found is a wrong address, and says nothing about the trace.
  if (reply.status === 404 && !/page not found|<html/i.test(reply.body)) return [];
  return tempo.read(reply, tempoTraces);
}
