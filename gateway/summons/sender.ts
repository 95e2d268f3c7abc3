import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { ChannelError, NotPermitted } from "../../core/chat/channel.ts";
import type { Summons } from "../../core/chat/notifier.ts";
import { isStoreUnavailable } from "../../core/db/unavailable.ts";
import { SEND_SUMMONSES } from "../../core/outbox/summon.ts";
import { isUnsentSummons, outbox } from "../../core/outbox/tables.ts";
import type { Job } from "../../core/runtime/background.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { withDeadline } from "../../core/util/abort.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { groupBy } from "../../core/util/collections.ts";
import { describeError } from "../../core/util/errors.ts";
import { withTrace } from "../../core/util/log.ts";
import { type Begun, begin } from "./begin.ts";
import type { Carriers, Taken } from "./carriers.ts";
import { limitsOf, type SummonsConfig } from "./config.ts";
import { type SummonsFault, storeFailure, storeTaken } from "./outcomes.ts";
import { type Queued, unsentSummonses } from "./queue.ts";
import { UnderWay } from "./under-way.ts";

const RETRY_AFTER_MS = SECOND_MS / 2;
/** After a longer pause, the next way would have been quicker. */
const LONGEST_PAUSE_MS = 3 * SECOND_MS;

/** Only where it surely was not sent. */
const isWorthRetrying = (error: unknown): error is ChannelError =>
  error instanceof ChannelError &&
  (error.fault === "unavailable" || error.fault === "rate_limited") &&
  (error.retryAfterMs ?? 0) <= LONGEST_PAUSE_MS;

function faultOf(error: unknown): SummonsFault {
  if (error instanceof NotPermitted) return "permission";
  return error instanceof ChannelError ? error.fault : "unknown";
}

/** Any gateway sends summonses. Storing one as begun is what makes it that gateway's, so no lease has to run out first. */
export function sendSummonses(runtime: Runtime, config: SummonsConfig, carriers: Carriers, publicUrl?: string): Job {
  const { db, log } = runtime;
  const underWay = new UnderWay(log);
  const beginning = { config, publicUrl, whyUnusable: (channel: string) => carriers.whyUnusable(channel) };

  const bundleKeyOf = ({ id, channel, way, summoned: { person, address, purpose } }: Queued) =>
    purpose === "page" && limitsOf(config, way) ? JSON.stringify([person, channel, way, address]) : id;

  async function request(channel: string, summons: Summons): Promise<Taken> {
    const tryOnce = () =>
      withDeadline(config.delivery.timeout, undefined, (signal) => carriers.send(channel, summons, signal));
    try {
      return await tryOnce();
    } catch (error) {
      if (!isWorthRetrying(error)) throw error;
      await sleep(error.retryAfterMs || RETRY_AFTER_MS);
      return tryOnce();
    }
  }

  async function make({ attempt, summons }: Begun): Promise<void> {
    const { id: attemptId, channel, way, person } = attempt;
    let taken: Taken;
    try {
      taken = await request(channel, summons);
    } catch (error) {
      const fault = faultOf(error);
      const detail = withoutWhatIsPrivate(runtime.redact(describeError(error)), summons);
      log.warn({ attemptId, channel, way, person, fault, err: detail }, "A summons failed");
      return transact(runtime, (tx) => storeFailure(tx, attempt, { fault, detail }, config.delivery.notify));
    }
    log.info({ attemptId, channel, way, person }, "Summoned");
    await transact(runtime, (tx) => storeTaken(tx, attempt, taken));
  }

  async function beginAll(): Promise<void> {
    for (const waiting of groupBy(await unsentSummonses(db), bundleKeyOf)) {
      await withTrace(waiting[0].traceId, async () => {
        const begun = await transact(runtime, (tx) => begin(tx, beginning, waiting));
        if (begun) underWay.add(make(begun));
      }).catch((err) => {
        if (isStoreUnavailable(err)) throw err;
        log.error({ err, deliveryId: waiting[0].id }, "Could not begin a summons; it will be tried again");
      });
    }
  }

  return {
    name: SEND_SUMMONSES,
    role: "gateway",
    when: sql`exists (select from ${outbox} where ${isUnsentSummons})`,
    run: () => underWay.during(beginAll()),
    windDown: () => underWay.idle(),
  };
}

/** A service's error may quote what it was sent. */
export function withoutWhatIsPrivate(
  text: string,
  { address, code, acknowledge }: Pick<Summons, "address" | "code" | "acknowledge">,
): string {
  const token = acknowledge?.url?.split("/").at(-1);
  const forms = [token, code, address, encodeURIComponent(address), address.replace(/^\+(86)?/, "")];
  return forms.reduce<string>((rest, form) => (form ? rest.replaceAll(form, "…") : rest), text);
}
