import { z } from "zod";
import type { HttpSettings } from "../../../clients/http.ts";
import type { Named } from "../../../clients/settings.ts";
import type { PackedTrace } from "../../../diagnosis/signals/traces/trace.ts";
import { fewAtATime, Remote, type Reply } from "../../toolkit/remote.ts";
import { isoTime } from "../../toolkit/survey.ts";
import { jaegerTraces } from "../otlp.ts";
import type { TracePage, TraceQuery, TraceStore } from "../store.ts";

const MOST_SERVICES = 40;
const TRACES_A_SEARCH = 100;
const LEAST_TRACES_A_SERVICE = 5;
const OWN_SERVICE = /^jaeger(?:-query|-all-in-one)?$/;

const servicesReply = z.object({ services: z.array(z.string()).nullish() });

/** Speaks API v3, the one that both 1.x and 2.x have. */
export const jaegerStore = (source: Named<HttpSettings>): TraceStore => ({
  id: source.id,
  find: (query, context) => findTraces(new Remote("Jaeger", source, context), query),
  async get(id, context) {
    const jaeger = new Remote("Jaeger", source, context);
    const path = `/api/v3/traces/${id}`;
    return { traces: await tracesIn(jaeger, await jaeger.send(path)), cut: false, gaps: [], query: path };
  },
});

async function findTraces(jaeger: Remote, query: TraceQuery): Promise<TracePage> {
  const services = query.service
    ? [query.service]
    : ((await jaeger.ask(servicesReply, "/api/v3/services")).services ?? []).filter((name) => !OWN_SERVICE.test(name));
  const searched = services.sort().slice(0, MOST_SERVICES);
  const limit = Math.max(LEAST_TRACES_A_SERVICE, Math.floor((query.limit ?? TRACES_A_SEARCH) / searched.length));
  const found = await fewAtATime(searched, (service) => search(jaeger, { ...query, service }, limit));
  const filters = [query.failed && "error=true", query.leastMs && `duration>=${query.leastMs}ms`].filter(Boolean);
  return {
    traces: found.flat(),
    cut: found.some((traces) => traces.length >= limit),
    query: [`service=${query.service ?? "*"}`, ...filters].join(" "),
    gaps:
      services.length > searched.length
        ? [`Only ${searched.length} of the ${services.length} services in ${jaeger.name} were searched. Name one.`]
        : [],
  };
}

async function search(jaeger: Remote, query: TraceQuery & { service: string }, limit: number): Promise<PackedTrace[]> {
  const send = (attributes: Record<string, string>) =>
    jaeger.send("/api/v3/traces", {
      "query.service_name": query.service,
      "query.start_time_min": isoTime(query.fromMs),
      "query.start_time_max": isoTime(query.toMs),
      // The limit was renamed, and each version ignores the name that it does not know.
      "query.num_traces": `${limit}`,
      "query.search_depth": `${limit}`,
      ...(query.leastMs && { "query.duration_min": `${query.leastMs / 1000}s` }),
      ...attributes,
    });
  if (!query.failed) return tracesIn(jaeger, await send({}));
  // New versions take attributes as JSON, old ones in brackets, and those between ignore them.
  const reply = await send({ "query.attributes": '{"error":"true"}' });
  return tracesIn(jaeger, reply.status === 400 ? await send({ "query.attributes[error]": "true" }) : reply);
}

async function tracesIn(jaeger: Remote, reply: Reply): Promise<PackedTrace[]> {
  // By version, "none" is a 404, a 500 or an empty body. A 404 without these words is a wrong address.
  if (reply.status !== 200 && /trace not found|no traces found/i.test(reply.body)) return [];
  return jaeger.read(reply, jaegerTraces);
}
