import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import type { Card, MessageKind } from "../../core/chat/message.ts";

export interface WebhookBody {
  id: string;
  chat: string;
  thread?: string;
  replyTo?: string;
  kind: MessageKind;
  text: string;
  card?: Card;
}

type Answer = number | { status: number; headers?: Record<string, string> };

export interface WebhookReceiver {
  url: string;
  /** Every correctly signed body in order of arrival, whatever it was answered, repeats included. */
  received: WebhookBody[];
  /** Replace it to fail or to stall. */
  respond(body: WebhookBody): Answer | Promise<Answer>;
  stop(): Promise<void>;
}

/** The reference implementation of Standard Webhooks, keyed as the channel documents. */
export const standardWebhook = (secret: string): Webhook =>
  secret.startsWith("whsec_") ? new Webhook(secret) : new Webhook(Buffer.from(secret), { format: "raw" });

/** The far end of a webhook channel's `reply_url`. A wrong signature gets 401. */
export async function startWebhookReceiver(secret: string): Promise<WebhookReceiver> {
  const server = createServer(async (request, response) => {
    let body: WebhookBody;
    try {
      const headers = request.headers as Record<string, string>;
      body = JSON.parse(verified(secret, (await buffer(request)).toString(), headers));
    } catch {
      response.writeHead(401).end();
      return;
    }
    receiver.received.push(body);
    const answer = await receiver.respond(body);
    const { status, headers } = typeof answer === "number" ? { status: answer, headers: {} } : answer;
    response.writeHead(status, headers).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const receiver: WebhookReceiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/from-dutyroom`,
    received: [],
    respond: () => 200,
    stop: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
  return receiver;
}

/** The library's own `verify` also compares the timestamp with the real time, which a test's clock may have left. */
function verified(secret: string, body: string, headers: Record<string, string>): string {
  const signedAt = new Date(Number(headers["webhook-timestamp"]) * 1000);
  const expected = standardWebhook(secret).sign(headers["webhook-id"] ?? "", signedAt, body);
  if (headers["webhook-signature"] !== expected) throw new Error("Wrong signature");
  return body;
}
