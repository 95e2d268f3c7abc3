import { ownerOf } from "./blame.ts";
import type { Span, Trace } from "./trace.ts";

interface Call {
  callee: string;
  /** The caller's side of it. Absent where the caller records none. */
  client?: Span;
  /** The callee's side. Absent where that is not traced, or never answered. */
  server?: Span;
}

/** One service's part in a request, from the span by which it came in. */
export interface Visit {
  entry: Span;
  /** The service's own spans, without those that stand for calls. */
  spans: Span[];
  calls: Call[];
  /** Its spans and calls in the order in which they began. `order` counts through the whole trace. */
  steps: { span: Span; call?: Call; order: number }[];
  endOrder: number;
}

/** Ids in a name would make every request an operation of its own. */
export const operationOf = ({ name }: Span): string => name.replace(/\b(?:\d+|(?=[a-f-]*\d)[\da-f-]{8,})\b/gi, "*");

export function visitsIn({ roots }: Trace): Visit[] {
  const visits: Visit[] = [];
  // Not by recursion, since a sender chooses how deep its trace goes.
  const pending: { span?: Span; within?: Visit; call?: Call }[] = roots.map((span) => ({ span })).reverse();
  for (let next = pending.pop(), order = 0; next; next = pending.pop(), order++) {
    const { span, within } = next;
    if (!span) {
      if (within) within.endOrder = order;
      continue;
    }
    const isEntry = within?.entry.service !== span.service;
    const visit: Visit = isEntry ? { entry: span, spans: [], calls: [], steps: [], endOrder: order } : within;
    if (isEntry) {
      visits.push(visit);
      pending.push({ within: visit });
    }
    // Under a client span the call is already counted.
    const bare = isEntry && within && !next.call ? { callee: span.service, server: span } : undefined;
    if (bare) {
      within?.calls.push(bare);
      within?.steps.push({ span, call: bare, order });
    }
    const call = callMadeBy(span);
    if (call) visit.calls.push(call);
    else visit.spans.push(span);
    visit.steps.push({ span, call, order });
    for (const child of span.children.toReversed()) pending.push({ span: child, within: visit, call });
  }
  return visits;
}

function callMadeBy(client: Span): Call | undefined {
  if (client.kind !== "client") return undefined;
  const server = client.children.findLast(({ service }) => service !== client.service);
  const callee = server?.service ?? ownerOf(client);
  return callee === client.service ? undefined : { callee, client, server };
}

/** A call that was never answered has no span on the other side, but the same call in other traces shows whose it is. */
export function namePeers(traces: Trace[]): void {
  const clients = traces.flatMap(({ spans }) => spans.filter(({ kind }) => kind === "client"));
  const keyOf = ({ service, name, peer }: Span) => `${service}\n${peer ?? name}`;
  const callees = new Map<string, Set<string>>();
  for (const client of clients) {
    const callee = callMadeBy(client)?.server?.service;
    if (callee) callees.set(keyOf(client), (callees.get(keyOf(client)) ?? new Set<string>()).add(callee));
  }
  for (const client of clients) {
    const [only, other] = callees.get(keyOf(client)) ?? [];
    if (only && !other) client.peer = only;
  }
}

export interface Request {
  trace: Trace;
  timeMs: number;
  visits: Visit[];
  /** The service that it was chosen for going through. Outside that, it is no fair sample of requests. */
  soughtFor?: string;
}

/** Whether the visit stands for all such visits, however its request was chosen. */
export function isFair({ visits, soughtFor }: Request, { endOrder }: Visit): boolean {
  const holdsIt = (outer: Visit) => (outer.steps[0]?.order ?? 0) < endOrder && endOrder <= outer.endOrder;
  return !soughtFor || visits.some((outer) => outer.entry.service === soughtFor && holdsIt(outer));
}
