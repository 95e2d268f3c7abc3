import type { Callback, CallbackReply } from "../../core/chat/channel.ts";
import { literal } from "../../core/chat/markdown.ts";
import type { Finding } from "../../core/features/finding.ts";
import { type Saying, tellAdmins } from "../../core/outbox/post.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { chunked, mapGently } from "../../core/util/collections.ts";
import { Refusal } from "../../core/util/errors.ts";
import { clip, oneLine } from "../../core/util/text.ts";
import type { Alert } from "./alert.ts";
import { withRealName } from "./names.ts";
import { refuseHuge } from "./senders/body.ts";
import { demandProof } from "./senders/proof.ts";
import { senderOf } from "./senders/registry.ts";
import { type ParsedAlerts, type SourceKeys, TryAgain } from "./senders/sender.ts";
import { DELIVERIES_JOB, deliveryOf } from "./store.ts";
import { alertDeliveries } from "./tables.ts";
import { keepUnread } from "./unread/keep.ts";

/** What one transaction can turn into incidents without holding up a page. */
const LARGEST_PIECE = 4000;
/** What they have in common is searched for secrets only once. */
const REDACTED_AT_ONCE = 50;
const LONGEST_LABEL = 4096;

/** Checks, stores and answers. The sender waits for nothing else. */
export async function acceptAlerts(
  runtime: Runtime,
  id: string,
  source: SourceKeys,
  request: Callback,
): Promise<CallbackReply> {
  refuseHuge(request.body);
  const proof = (await senderOf(source).authenticate?.(request, source, runtime)) ?? "absent";
  demandProof(proof, request, source.secret, `alert_sources.${id}`);
  const { alerts = [], unread = [], test, reply } = await read(request, source);
  if (alerts.length > 0) await storeInPieces(runtime, id, alerts);
  if (test !== undefined) await showTest(runtime, id, source, test);
  const error = await keepUnread(runtime, id, unread);
  if (error && alerts.length === 0) {
    throw new Refusal(400, "unreadable_alert", `This is not what a source of type ${source.type} sends: ${error}`);
  }
  return reply ?? { status: 200, body: { stored: alerts.length, ...(error && { unreadable: unread.length, error }) } };
}

async function read(request: Callback, source: SourceKeys): Promise<ParsedAlerts> {
  try {
    return await senderOf(source).parse(request, source);
  } catch (cause) {
    if (cause instanceof TryAgain || cause instanceof Refusal) throw cause;
    return { unread: [{ sent: request.body, cause }] };
  }
}

/** Every route's and window's pattern runs over them. The alert's identity was made from the whole. */
function withShortLabels(alert: Alert): Alert {
  const { name, labels } = alert;
  if ([name, ...Object.values(labels)].every(({ length }) => length <= LONGEST_LABEL)) return alert;
  const short = Object.entries(labels).map(([label, value]) => [label, clip(value, LONGEST_LABEL)]);
  return { ...alert, name: clip(name, LONGEST_LABEL), labels: Object.fromEntries(short) };
}

/** In equal pieces, so that the last of a flood is not taken for a request about something in particular. */
async function storeInPieces(runtime: Runtime, source: string, alerts: Alert[]): Promise<void> {
  const size = Math.ceil(alerts.length / Math.ceil(alerts.length / LARGEST_PIECE));
  for (const sent of chunked(alerts, size)) {
    const piece = await mapGently(chunked(sent, REDACTED_AT_ONCE), (some) =>
      runtime.redact(some).map((alert) => withRealName(withShortLabels(alert))),
    );
    await runtime.db.insert(alertDeliveries).values(deliveryOf(source, piece.flat(), runtime.clock.now()));
    runtime.bus.publish({ type: "nudge", job: DELIVERIES_JOB });
  }
  runtime.log.info({ source, alerts: alerts.length }, "Alerts stored");
}

/** Shows that the way to the chat works, without an incident that would page or be investigated. */
function showTest(runtime: Runtime, id: string, { deliver_to }: SourceKeys, words: string): Promise<void> {
  const [name, said] = [literal(id), literal(clip(oneLine(runtime.redact(words)), 200))];
  const say: Saying = (t) =>
    t(
      `Alert source ${name} is connected. No incident was opened for: ${said}`,
      `告警源 ${name} 已连通，未创建事件：${said}`,
    );
  return transact(runtime, (tx) => tellAdmins(tx, say, deliver_to.length > 0 ? deliver_to : undefined));
}

/** The table of the sender that a request names. */
export function sourceNamed<Source>(
  { disabled }: Runtime,
  id: string,
  sources: Record<string, Source>,
  section: string,
): Source {
  const source = Object.hasOwn(sources, id) ? sources[id] : undefined;
  if (source) return source;
  // Senders drop what gets a 404, and keep what gets a 503.
  if (disabled.some((table) => table.section === section && table.id === id)) {
    throw new Refusal(503, "source_disabled", `[${section}.${id}] is disabled. The log says which secret it lacks.`);
  }
  throw new Refusal(404, "no_such_source", `There is no [${section}.${id}] table in the config.`);
}

/** For the doctor. A sender calls us, so nothing here can try it. */
export const describeSenders = (
  kind: "alert" | "change",
  senders: Record<string, { type: string }>,
  publicUrl = "",
): Finding[] =>
  Object.entries(senders).map(([id, { type }]) => ({
    subject: `${kind} source ${id} (${type})`,
    result: "unchecked",
    detail: `have it send a test to ${publicUrl}/${kind}s/${id}`,
  }));
