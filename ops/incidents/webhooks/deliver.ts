import { audit, SERVER } from "../../../core/audit/audit.ts";
import { literal } from "../../../core/chat/markdown.ts";
import { defineJob } from "../../../core/jobs/jobs.ts";
import { signatureHeaders } from "../../../core/net/standard-webhooks.ts";
import { tellAdmins } from "../../../core/outbox/post.ts";
import type { Job } from "../../../core/runtime/background.ts";
import type { Runtime, Tx } from "../../../core/runtime/runtime.ts";
import { TimedOut, withTimeout } from "../../../core/util/abort.ts";
import { backoffMs, HOUR_MS, later, MINUTE_MS, SECOND_MS } from "../../../core/util/clock.ts";
import { describeError } from "../../../core/util/errors.ts";
import { clip } from "../../../core/util/text.ts";
import type { Webhook, WebhooksConfig } from "../webhook-config.ts";
import { type WebhookCall, webhookCalls } from "./announce.ts";

const TIMEOUT_MS = 15 * SECOND_MS;
const LONGEST_RETRY_MS = 5 * MINUTE_MS;
/** Even when our own downtime has used up the time. */
const FEWEST_TRIES = 3;

/** Its key lets the admins hear of one webhook once an hour, however many events it has lost. */
const lossNotices = defineJob<{ webhook: string; incident: number; reason: string }>("webhooks:lost");

export function callWebhooks(runtime: Runtime, config: WebhooksConfig): Job[] {
  const calls = webhookCalls.handledBy(runtime, {
    role: "gateway",
    // A receiver's trouble is not ours, so it is no failure of the job, which would count against our health.
    async run(call, { signal }) {
      const webhook = Object.hasOwn(config.webhooks, call.webhook) ? config.webhooks[call.webhook] : undefined;
      const problem = webhook ? await send(runtime, webhook, call, signal) : "It is not in the config, or is disabled.";
      if (!problem) return undefined;
      const reason = clip(runtime.redact(problem), 300);
      runtime.log.warn({ webhook: call.webhook, incident: call.incident, reason }, "A call to a webhook failed");
      // One that is not in this process's config may be in that of the next, for a moment.
      return (tx) => retryOrGiveUp(tx, call, webhook?.give_up_after ?? MINUTE_MS, reason);
    },
  });
  const notices = lossNotices.handledBy(runtime, {
    role: "gateway",
    async run({ webhook, incident, reason }) {
      const [name, why] = [literal(webhook), literal(reason)];
      return (tx) =>
        tellAdmins(tx, (t) =>
          t(
            `⚠️ I gave up telling the webhook ${name} about #${incident}. ${why} Check its table in the config, and its receiver. The audit log lists any further ones of this hour.`,
            `⚠️ 已放弃向 webhook ${name} 发送 #${incident} 的事件。${why} 请检查它的配置和接收方。本小时内的其他失败见审计日志。`,
          ),
        );
    },
  });
  return [calls, notices];
}

/** Returns what went wrong, if anything did. */
async function send({ clock }: Runtime, webhook: Webhook, { id, body }: WebhookCall, shutdown: AbortSignal) {
  const { url, secret, secret_headers } = webhook;
  const headers = {
    ...secret_headers,
    "content-type": "application/json",
    ...signatureHeaders(secret, id, body, clock),
  };
  try {
    return await withTimeout(TIMEOUT_MS, shutdown, async (signal) => {
      // A redirect would carry the headers elsewhere.
      const answer = await fetch(url, { method: "POST", headers, body, signal, redirect: "manual" });
      await answer.body?.cancel();
      if (answer.ok) return undefined;
      return `It answered ${answer.status}${answer.status < 400 ? ", and redirects are not followed" : ""}.`;
    });
  } catch (error) {
    return error instanceof TimedOut ? "It gave no answer in time." : `${describeError(error)}.`;
  }
}

async function retryOrGiveUp(tx: Tx, call: WebhookCall, patienceMs: number, reason: string): Promise<void> {
  const { webhook, id, incident, since } = call;
  const failures = call.failures + 1;
  if (failures < FEWEST_TRIES || later(new Date(since), patienceMs) > tx.now) {
    const at = later(tx.now, backoffMs(failures, SECOND_MS, LONGEST_RETRY_MS));
    return webhookCalls.schedule(tx, { ...call, failures }, { at });
  }
  await audit(tx, { actor: SERVER, action: "webhook.abandoned", details: { webhook, id, incident, reason } });
  const key = `webhooks:lost:${webhook}:${Math.floor(tx.now.getTime() / HOUR_MS)}`;
  await lossNotices.schedule(tx, { webhook, incident, reason }, { key });
}
