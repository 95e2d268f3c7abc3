import { z } from "zod";
import { text } from "../../../../core/config/fields.ts";
import { clip } from "../../../../core/util/text.ts";
import { fieldAt } from "../../../analysis/log-lines/fields.ts";
import { asDockerEscapes } from "../../../analysis/log-lines/text.ts";
import { checkCredentials, epochMs, httpFields } from "../../../clients/http.ts";
import type { Named } from "../../../clients/settings.ts";
import { boundsOf, subjectOf } from "../../../labels/subject.ts";
import { Remote } from "../../toolkit/remote.ts";
import { isoTime, SourceFailure } from "../../toolkit/survey.ts";
import type { StoredLine } from "../joined.ts";
import { type Candidates, readServed } from "../served.ts";
import { holdsText, type LogQuery, type LogStore } from "../store.ts";
import { lacking, levelClause, levelOfField } from "./level.ts";

const PAGE_HITS = 1000;
/** A few documents may all be lines of one stack trace. */
const LEAST_HITS = 200;
/** Up to this many lines with no level field are all read, since no query can tell a level from a line's text. */
const MOST_SIFTED = 3000;
const STACK_FIELDS = ["error.stack_trace", "stack_trace"];
const TRACE_FIELDS = ["trace.id", "trace_id", "traceId"];
/** The labels that `subjectOf` reads, as Beats, Fluent Bit and OpenTelemetry name their fields. */
const LABEL_FIELDS = {
  cluster: ["orchestrator.cluster.name", "resource.attributes.k8s.cluster.name"],
  environment: ["service.environment", "resource.attributes.deployment.environment"],
  namespace: ["kubernetes.namespace", "kubernetes.namespace_name", "resource.attributes.k8s.namespace.name"],
  pod: ["kubernetes.pod.name", "kubernetes.pod_name", "resource.attributes.k8s.pod.name"],
};
/** With the labels, these tell one writer's lines from another's. */
const WRITER_FIELDS = ["host.name", "container.id", "kubernetes.container_name", "log.file.path", "stream"];
const OFFSET_FIELD = "log.offset";
const OTHER_FIELDS = [
  ...WRITER_FIELDS,
  OFFSET_FIELD,
  ...STACK_FIELDS,
  ...TRACE_FIELDS,
  ...Object.values(LABEL_FIELDS).flat(),
];

export const elasticsearchSchema = z
  .strictObject({
    type: z.enum(["elasticsearch", "opensearch"]),
    ...httpFields,
    url: httpFields.url.describe("The cluster's address"),
    index: text.describe('An index, alias or pattern, such as "logs-*"'),
    time_field: text.default("@timestamp").describe("The field with a line's time"),
    message_field: text.default("message").describe("The field with a line's text"),
    service_field: text.default("service.name").describe("The field that names a line's service"),
    level_field: text.default("log.level").describe("The field with a line's level"),
  })
  .superRefine(checkCredentials);

type Source = Named<z.output<typeof elasticsearchSchema>>;

const fieldsReply = z.object({
  indices: z.array(z.string()).optional(),
  fields: z.record(z.string(), z.looseObject({})),
});
/** Each field's types. */
type Mapping = z.output<typeof fieldsReply>["fields"];
const hit = z.object({
  _index: z.string(),
  _id: z.string(),
  _source: z.unknown().optional(),
  sort: z.tuple([epochMs], z.unknown()),
});
type Hit = z.output<typeof hit>;
const searchReply = z.object({
  timed_out: z.boolean(),
  _shards: z.object({
    total: z.number(),
    failed: z.number(),
    failures: z.array(z.object({ reason: z.object({ reason: z.string().nullish() }) })).default([]),
  }),
  hits: z.object({ total: z.object({ value: z.number() }).optional(), hits: z.array(hit) }),
});

export function elasticsearchStore(source: Source): LogStore {
  const product = source.type === "opensearch" ? "OpenSearch" : "Elasticsearch";
  return {
    id: source.id,
    read(query, context) {
      const cluster = new Remote(product, source, context);
      return readServed({ find: (asked) => find(cluster, source, asked), matches: holdsPhrase }, query, context.redact);
    },
  };
}

const wordsOf = (text: string): string => text.replace(/[^\p{L}\p{N}]+/gu, " ").trim();

/** A phrase is found whatever stands between its words. */
const holdsPhrase = (line: string, text: string): boolean => holdsText(wordsOf(line), wordsOf(text) || text);

async function find(cluster: Remote, source: Source, query: LogQuery): Promise<Candidates> {
  const index = `/${encodeURIComponent(source.index)}`;
  const fields = await mappedFields(cluster, index, source, query);
  const filter = filterFor(source, fields, query);
  const ask = (body: object) => cluster.ask(searchReply, `${index}/_search`, { preference: "dutyroom" }, body);
  const timeout = `${Math.ceil(source.timeout * 0.8)}ms`;
  const gaps: string[] = [];
  let unlevelled = 0;
  // With a text, the count would tell of matches within secrets. Its matches are sifted, however many they are.
  if (query.level && !query.text) {
    const counting = { size: 0, track_total_hits: MOST_SIFTED + 1, timeout };
    const reply = await ask({ ...counting, query: { bool: { filter: [...filter, lacking(source.level_field)] } } });
    gaps.push(...gapsIn(reply, cluster));
    unlevelled = reply.hits.total?.value ?? 0;
  }
  const types = Object.keys(fields[source.level_field] ?? {});
  if (query.level) filter.push(levelClause(source, types, { ...query, level: query.level }, unlevelled > MOST_SIFTED));
  const search = {
    query: { bool: { filter } },
    sort: [{ [source.time_field]: { order: "desc", unmapped_type: "date", numeric_type: "date" } }, "_doc"],
    _source: [source.message_field, source.service_field, source.level_field, ...OTHER_FIELDS],
    timeout,
  };
  const wanted = Math.max(query.limit, LEAST_HITS) + Math.min(unlevelled, MOST_SIFTED);
  const read = new Map<string, Hit>();
  let total = 0;
  // The limit is within the result window. A fixed preference keeps to the same replicas, and so to one order.
  for (let from = 0; from === 0 || from < Math.min(wanted, total); from += PAGE_HITS) {
    const page = { ...search, from, size: Math.min(PAGE_HITS, wanted - from), track_total_hits: from === 0 };
    const reply = await ask(page);
    gaps.push(...gapsIn(reply, cluster));
    total = reply.hits.total?.value ?? total;
    for (const found of reply.hits.hits) read.set(idOf(found), found);
  }
  return {
    lines: [...read.values()]
      .reverse()
      .sort(lastWrittenFirst)
      .map((found) => lineOf(found, source)),
    cut: total > read.size,
    guessedLevel: unlevelled > 0,
    mayHaveMissed: unlevelled > MOST_SIFTED,
    count: async () => total,
    gaps,
    query: `${source.index} ${JSON.stringify(search.query)}`,
  };
}

/** A pattern that matches no index, or a field that none has, would find nothing and raise no error. */
async function mappedFields(cluster: Remote, index: string, source: Source, query: LogQuery): Promise<Mapping> {
  const named = [source.time_field, source.message_field, source.service_field, source.level_field];
  const asked = { fields: [...named, `${source.service_field}.keyword`].join(",") };
  const { indices, fields } = await cluster.ask(fieldsReply, `${index}/_field_caps`, asked);
  const table = `sources.${source.id}`;
  if (indices?.length === 0)
    throw new SourceFailure(`No index in ${cluster.name} matches ${source.index}. Check ${table}.index.`);
  const needed = ["time_field", "message_field", ...(query.service ? (["service_field"] as const) : [])] as const;
  const missing = needed.find((key) => !Object.hasOwn(fields, source[key]));
  if (missing) {
    const reason = `${source.index} in ${cluster.name} has no field ${source[missing]}. Set ${table}.${missing}.`;
    throw new SourceFailure(reason, missing === "service_field" ? "request" : undefined);
  }
  return fields;
}

function filterFor(source: Source, fields: Mapping, query: LogQuery): object[] {
  const period = { gte: isoTime(query.fromMs), lt: isoTime(query.toMs), format: "strict_date_optional_time" };
  const filter: object[] = [{ range: { [source.time_field]: period } }];
  const keyword = `${source.service_field}.keyword`;
  if (query.service)
    filter.push({ match_phrase: { [keyword in fields ? keyword : source.service_field]: query.service } });
  if (query.text) {
    const should = [source.message_field, ...STACK_FIELDS].map((field) => ({ match_phrase: { [field]: query.text } }));
    const escaped = asDockerEscapes(query.text);
    if (escaped !== query.text) should.push({ match_phrase: { [source.message_field]: escaped } });
    filter.push({ bool: { should } });
  }
  return filter;
}

function gapsIn({ timed_out, _shards: shards }: z.output<typeof searchReply>, { name, redact }: Remote): string[] {
  const reason = clip(redact(shards.failures[0]?.reason.reason ?? "no reason was given"), 200);
  return [
    ...(timed_out ? [`${name} ran out of time before it had searched everything.`] : []),
    ...(shards.failed > 0 ? [`${shards.failed} of ${shards.total} shards of ${name} failed: ${reason}.`] : []),
  ];
}

const idOf = ({ _index, _id }: Hit) => `${_index}/${_id}`;
const offsetOf = ({ _source }: Hit) => Number(fieldAt(_source, OFFSET_FIELD)) || 0;
/** Within a millisecond, a shard gives its lines in the order of their arrival. */
const lastWrittenFirst = (a: Hit, b: Hit) => b.sort[0] - a.sort[0] || offsetOf(b) - offsetOf(a);

function lineOf(found: Hit, source: Source): StoredLine {
  const { _source: document, sort } = found;
  function field(name: string): string {
    // Any field may hold several values, and a structured message is an object.
    const values = [fieldAt(document, name) ?? []].flat();
    return values.map((value) => (typeof value === "string" ? value : JSON.stringify(value))).join();
  }
  const first = (names: string[]) => names.map(field).find(Boolean);
  const labels = Object.entries(LABEL_FIELDS).map(([label, names]) => [label, first(names)]);
  const named = field(source.service_field);
  const subject = subjectOf({ ...Object.fromEntries(labels), service: named });
  return {
    id: idOf(found),
    timeMs: sort[0],
    origin: { ...boundsOf(subject), service: subject.workload ?? (named || source.id), request: first(TRACE_FIELDS) },
    asked: named || undefined,
    stream: JSON.stringify([named, labels, WRITER_FIELDS.map(field)]),
    level: levelOfField(fieldAt(document, source.level_field)),
    text: [source.message_field, ...STACK_FIELDS].map(field).filter(Boolean).join("\n"),
  };
}
