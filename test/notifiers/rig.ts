import { randomUUID } from "node:crypto";
import { expect, onTestFinished } from "vitest";
import { notifierSchema, openNotifier } from "../../channels/notifiers/registry.ts";
import { ChannelError } from "../../core/chat/channel.ts";
import type { NotifierHost, Report, Summons } from "../../core/chat/notifier.ts";
import { Refusal } from "../../core/util/errors.ts";
import { recordingHost } from "../channels/support/host.ts";
import { type Server, startServer } from "../channels/support/server.ts";

export const LINK = "https://duty.example.com/ack/8Zq_x-41?a=1&b=2";
export const signal = new AbortController().signal;

export const page = (to: Pick<Summons, "way" | "address">, more: Partial<Summons> = {}): Summons => ({
  id: randomUUID(),
  severity: "critical",
  language: "en",
  title: "#12 Checkout is down",
  text: "Errors are at 41%.",
  acknowledge: { url: LINK, reply: "4821" },
  ...to,
  ...more,
});

/** The error, which must be a `ChannelError`. */
export async function failureOf(work: Promise<unknown> | undefined): Promise<ChannelError> {
  const error = await work?.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ChannelError);
  return error as ChannelError;
}

/** Stops an emulator with the test, which fails if it was sent something that the service would not understand. */
export async function forThisTest<Emulator extends { server: Server } | { servers: Server[] }>(
  starting: Promise<Emulator>,
) {
  const emulator = await starting;
  onTestFinished(async () => {
    const servers = "servers" in emulator ? emulator.servers : [emulator.server];
    await Promise.all(servers.map(({ stop }) => stop()));
    expect(servers.flatMap(({ errors }) => errors)).toEqual([]);
  });
  return emulator;
}

/** Does for a notifier the least that the gateway does: serves its callbacks and keeps its reports. */
export async function startRig(settings: object, { reachable = true } = {}) {
  const reports: Report[] = [];
  const front = await startServer({
    async http({ headers, query, body }) {
      try {
        const answer = await notifier.handleCallback?.({
          url: callbackUrl + (query.size ? `?${query}` : ""),
          headers,
          body,
        });
        return { status: answer?.status ?? 404, body: answer?.body };
      } catch (error) {
        return { status: error instanceof Refusal ? error.status : 500 };
      }
    },
  });
  onTestFinished(front.stop);
  const callbackUrl = `${front.url}/notifiers/main`;
  const { id, clock, log } = recordingHost("main");
  const host: NotifierHost = {
    id,
    clock,
    log,
    callbackUrl: reachable ? callbackUrl : undefined,
    async report(report) {
      reports.push(report);
      return report.kind === "reply" || report.kind === "acknowledged" ? "#12 is yours <3" : undefined;
    },
  };
  const notifier = await openNotifier(notifierSchema.parse(settings), host);

  async function send(summons: Summons) {
    const sent = await notifier.send(summons, signal);
    return { ...sent, poll: () => notifier.poll?.({ ...summons, ref: sent.ref ?? "", at: clock.now() }, signal) };
  }
  return { notifier, host, reports, callbackUrl, send };
}
