import type { Callback, CallbackReply } from "../../core/chat/channel.ts";
import { literal } from "../../core/chat/markdown.ts";
import { Refusal } from "../../core/errors.ts";
import { currentTraceId, newTraceId } from "../../core/log.ts";
import { post } from "../../core/outbox/post.ts";
import { type Runtime, transact } from "../../core/runtime.ts";
import { clip, oneLine } from "../../core/text.ts";
import type { Alert } from "./alert.ts";
import { DELIVERIES_JOB, FEW_ALERTS } from "./deliveries.ts";
import { demandProof } from "./senders/proof.ts";
import { senderOf } from "./senders/registry.ts";
import { type Reading, type SourceKeys, TryAgain } from "./senders/sender.ts";
import { alertDeliveries } from "./tables.ts";
import { keepUnread } from "./unread/keep.ts";

/** Checks, stores and answers. The sender waits for nothing else. */
export async function acceptAlerts(
  runtime: Runtime,
  id: string,
  source: SourceKeys,
  request: Callback,
): Promise<CallbackReply> {
  const proof = (await senderOf(source).authenticate?.(request, source, runtime)) ?? "absent";
  demandProof(proof, request, source.secret, `alert_sources.${id}`);
  const { alerts = [], unread = [], test, reply } = await read(request, source);
  if (alerts.length > 0) await storeAlerts(runtime, id, alerts);
  if (test !== undefined) await showTest(runtime, id, source, test);
  const error = await keepUnread(runtime, id, unread);
  if (error && alerts.length === 0) {
    throw new Refusal(400, "unreadable_alert", `This is not what a source of type ${source.type} sends: ${error}`);
  }
  return reply ?? { status: 200, body: { stored: alerts.length, ...(error && { unreadable: unread.length, error }) } };
}

async function read(request: Callback, source: SourceKeys): Promise<Reading> {
  try {
    return await senderOf(source).parse(request, source);
  } catch (cause) {
    if (cause instanceof TryAgain) throw cause;
    return { unread: [{ sent: request.body, cause }] };
  }
}

export async function storeAlerts(
  { db, bus, clock, log, redact }: Runtime,
  source: string,
  alerts: Alert[],
): Promise<void> {
  const delivery = { source, traceId: currentTraceId() ?? newTraceId(), receivedAt: clock.now() };
  const onlyFiring = alerts.every(({ status }) => status === "firing");
  const urgent = onlyFiring && alerts.length <= FEW_ALERTS && alerts.some(({ severity }) => severity === "critical");
  const content = JSON.stringify(redact(alerts));
  await db
    .insert(alertDeliveries)
    .values({ ...delivery, content, alertCount: alerts.length, onlyFiring, urgent, state: "pending" });
  bus.publish({ type: "nudge", job: DELIVERIES_JOB });
  log.info({ source, alerts: alerts.length }, "Alerts stored");
}

/** Shows that the way to the chat works, without an incident that would page or be investigated. */
function showTest(runtime: Runtime, id: string, { deliver_to }: SourceKeys, words: string): Promise<void> {
  const [name, said] = [literal(id), literal(clip(oneLine(runtime.redact(words)), 200))];
  return transact(runtime, async (tx) =>
    post(tx, {
      to: await tx.directory.resolve(tx, deliver_to.length > 0 ? deliver_to : tx.directory.admins(), tx.now),
      kind: "notice",
      say: (t) =>
        t(
          `Alert source ${name} is connected. No incident was opened for: ${said}`,
          `告警源 ${name} 已连通，未创建事件：${said}`,
        ),
    }),
  );
}
