import { z } from "zod";
import { cannot, orSetback, restApi, Setback, withQuery } from "../../clients/rest-api.ts";
import type { Named, ReadContext } from "../../clients/settings.ts";
import { type Access, accessTo } from "./access.ts";
import { CHANGE_CAUSE, type Resource } from "./objects.ts";
import type { KubernetesSettings } from "./settings.ts";

const PAGE_SIZE = 250;
const MOST_PAGES = 20;

interface Listed {
  metadata: { namespace: string };
}

export const pathTo = ({ api, plural }: Resource<unknown>, namespace?: string, name?: string): string =>
  [api, namespace && `namespaces/${namespace}`, plural, name].filter(Boolean).join("/");

const invalidFields = z.object({ details: z.object({ causes: z.array(z.object({ field: z.string() })) }) });

/** The message of a 422 quotes the values at fault, and those may be a container's environment. */
function explain(status: number, json: unknown): string | undefined {
  if (status !== 422) return undefined;
  const fields = invalidFields.safeParse(json).data?.details.causes.map(({ field }) => field);
  return fields ? `it does not accept ${fields.join(", ")}` : "the object has just changed, or the change is not valid";
}

const PROSE_FIELDS = ["message", CHANGE_CAUSE];

/** Names are asked for again and a rollback sends a template back, so those stay as they are. */
function redactProse(value: unknown, redact: ReadContext["redact"]): void {
  if (typeof value !== "object" || value === null) return;
  for (const [key, item] of Object.entries(value)) {
    if (PROSE_FIELDS.includes(key)) Object.assign(value, { [key]: redact(item) });
    else if (key !== "template") redactProse(item, redact);
  }
}

export type Cluster = Awaited<ReturnType<typeof openCluster>>;

/**
 * One tool call's view of a cluster: the source's namespaces, or the one among them that was asked for. The namespace
 * `near` is read whole even where the cluster is too large to be.
 */
export async function openCluster(
  source: Named<KubernetesSettings>,
  only: string | undefined,
  context: ReadContext,
  near?: string,
) {
  if (only && source.namespaces && !source.namespaces.includes(only)) {
    const allowed = `Choose from: ${source.namespaces.join(", ")}.`;
    throw cannot(`Namespace ${only} is outside sources.${source.id}.namespaces.`, allowed, "arguments");
  }
  const namespaces = only ? [only] : source.namespaces;
  const api = restApi({ product: "Kubernetes", source, send: await senderFor(source, context), explain }, context);
  const queries: string[] = [];
  const gaps: string[] = [];
  const cutShort = new Set<string>();
  const forbidden = new Set<string>();
  const failures = new Set<string>();

  async function readPages<Item>(resource: Resource<Item>, namespace?: string, fieldSelector?: string) {
    const page = z.object({ metadata: z.object({ continue: z.string().optional() }), items: z.array(resource.schema) });
    const path = pathTo(resource, namespace);
    queries.push(`GET ${fieldSelector ? `${path}?fieldSelector=${fieldSelector}` : path}`);
    const items: Item[] = [];
    let next: string | undefined;
    for (let pages = 0; pages < MOST_PAGES; pages++) {
      const reply = await api.json(withQuery(path, { limit: PAGE_SIZE, fieldSelector, continue: next }), page);
      redactProse(reply.items, context.redact);
      items.push(...reply.items);
      next = reply.metadata.continue;
      if (!next) return items;
    }
    cutShort.add(path);
    gaps.push(`Only the first ${items.length} ${resource.plural} were read; name a namespace to see the rest.`);
    return items;
  }

  async function list<Item extends Listed>(resource: Resource<Item>, fieldSelector?: string): Promise<Item[]> {
    const places = (!resource.clusterWide && namespaces) || [undefined];
    const items = (await Promise.all(places.map((namespace) => readPages(resource, namespace, fieldSelector)))).flat();
    if (!near || resource.clusterWide || !cutShort.has(pathTo(resource))) return items;
    const others = items.filter(({ metadata }) => metadata.namespace !== near);
    return [...(await readPages(resource, near, fieldSelector)), ...others];
  }

  /** For what a tool can do without. `unread` then says what was missed. */
  async function listIfAble<Item extends Listed>(resource: Resource<Item>, fieldSelector?: string) {
    const items = await orSetback(list(resource, fieldSelector));
    if (!(items instanceof Setback)) return items;
    if (items.message.includes("HTTP 403")) forbidden.add(resource.plural);
    else failures.add(items.message);
    return undefined;
  }

  function unread(): string[] {
    const wanted = [...forbidden].sort().join(", ");
    return [...(wanted ? [`Some causes were not checked: the role needs "list" on ${wanted}.`] : []), ...failures];
  }

  const isWhole = (resource: Resource<unknown>, namespace: string): boolean =>
    !cutShort.has(pathTo(resource, namespace)) && (namespace === near || !cutShort.has(pathTo(resource)));

  const scope = `${api.name}, ${namespaces ? `namespace ${namespaces.join(", ")}` : "all namespaces"}`;
  return { source, namespaces, scope, api, list, listIfAble, isWhole, unread, queries, gaps };
}

async function senderFor(source: KubernetesSettings, { redact }: ReadContext) {
  const access = await accessTo(source, redact);
  const send = await senderWith(access);
  return async (...request: Parameters<typeof send>) => {
    const response = await send(...request);
    // The server has done nothing with a request that it could not authenticate, so even a write may be sent again.
    if (response.status !== 401 || !access.renew) return response;
    await response.body?.cancel();
    return (await senderWith(await access.renew()))(...request);
  };
}

async function senderWith({ url, token, tls }: Access) {
  // Checked here because fetch quotes a bad header in its error.
  if (token && !/^[ -~]+$/.test(token.trim()))
    throw cannot("The Kubernetes token is not one line of ASCII text.", "Copy it again.");
  const { Agent, fetch } = await import("undici");
  // Without keep-alive, no connection outlives its request.
  const dispatcher = new Agent({ connect: tls, pipelining: 0 });
  const credentials = token ? { authorization: `Bearer ${token.trim()}` } : undefined;
  return async (path: string, init: { headers?: Record<string, string> }) => {
    const headers = { ...init.headers, ...credentials };
    // undici's types are a separate copy of Node's.
    return (await fetch(url + path, { ...init, headers, dispatcher, redirect: "manual" })) as unknown as Response;
  };
}
