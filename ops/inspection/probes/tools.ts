import { z } from "zod";
import { HostRefused } from "../../../core/net/hosts.ts";
import type { Sign } from "../../../core/tools/signs.ts";
import { defineTool, type Tool, type ToolContext, type ToolOutcome } from "../../../core/tools/tool.ts";
import { withDeadline } from "../../../core/util/abort.ts";
import { type Clock, formatDuration, SECOND_MS } from "../../../core/util/clock.ts";
import { describeError } from "../../../core/util/errors.ts";
import { clip, oneLine } from "../../../core/util/text.ts";
import { scopeArguments } from "../../sources/metrics/prometheus/toolkit/tool.ts";
import { describeSign, shortList, unlistedIn, worstFirst } from "../../sources/toolkit/listing.ts";
import type { ProbeSettings } from "../config.ts";
import { resolverUsing } from "./network.ts";
import { PROBES, type Probe, type Sighting } from "./probes.ts";

interface Aim {
  service: string;
  target: string;
}

/** Exactly one of the last three is set. */
interface Result {
  service: string;
  well?: string;
  sign?: Sign;
  unchecked?: string;
}

export function probeTools(settings: ProbeSettings, clock: Clock): Tool[] {
  return PROBES.filter((probe) => settings.allowed_hosts.length > 0 || aimsOf(probe, settings).length > 0).map(
    (probe) =>
      defineTool({
        name: probe.name,
        description: `${probe.description} With no target, probes all that are configured.`,
        effect: "read",
        parameters: z.strictObject({ target: probe.target.optional(), ...scopeArguments }),
        timeoutMs: settings.timeout + 2 * SECOND_MS,
        async run({ target, service }, context) {
          const named = aimsOf(probe, settings);
          const aims = target
            ? [named.find((aim) => aim.target === target) ?? { service: service ?? shown(target), target }]
            : named.filter((aim) => !service || aim.service === service);
          if (aims.length === 0)
            return {
              status: "empty",
              searched: `[probes.targets] for ${probe.name}${service ? ` of ${service}` : ""}`,
            };
          const results = await Promise.all(aims.map((aim) => attempt(probe, aim, settings, clock, context)));
          return outcomeOf(probe, aims, results);
        },
      }),
  );
}

const aimsOf = (probe: Probe, { targets }: ProbeSettings): Aim[] =>
  Object.entries(targets).flatMap(([name, entry]) => {
    const target = probe.pick(entry);
    return target ? [{ service: entry.service ?? name, target }] : [];
  });

/** A URL's query may hold a token. */
const shown = (target: string): string => clip(target.replace(/[?#].*/s, ""), 200);

async function attempt(
  probe: Probe,
  { service, target }: Aim,
  settings: ProbeSettings,
  clock: Clock,
  { signal: stop, redact }: ToolContext,
): Promise<Result> {
  const instance = shown(target);
  const networkUntil = (signal: AbortSignal) => ({
    allowed: probe.rules(settings),
    resolve: resolverUsing(settings.dns_servers, signal),
    timeoutMs: settings.timeout,
    signal,
  });
  const startedMs = performance.now();
  let sighting: Sighting;
  try {
    // The system's lookup cannot be cancelled, only left behind.
    sighting = await withDeadline(settings.timeout, stop, (signal) =>
      probe.look(target, networkUntil(signal), clock.now()),
    );
  } catch (error) {
    stop.throwIfAborted();
    if (error instanceof HostRefused)
      return { service, unchecked: `${instance}: ${error.message} An admin can add to probes.allowed_hosts.` };
    const why = clip(oneLine(redact(describeError(error))), 200);
    const kind = isAboutCertificate(error) ? "certificate" : "down";
    sighting = { kind, strength: 0.9, says: { en: `fails: ${why}`, zh: `探测失败：${why}` } };
  }
  if (typeof sighting === "string") {
    return {
      service,
      well: `${service}: ${instance} is well after ${formatDuration(performance.now() - startedMs)}: ${sighting}`,
    };
  }
  const placed = (words: string) => (words.includes(`${instance} `) ? words : `${instance} ${words}`);
  return {
    service,
    sign: { ...sighting, service, instance, says: { en: placed(sighting.says.en), zh: placed(sighting.says.zh) } },
  };
}

function isAboutCertificate(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return ("code" in error && /CERT|UNABLE_TO_VERIFY/.test(String(error.code))) || isAboutCertificate(error.cause);
}

function outcomeOf({ name, examines }: Probe, aims: Aim[], results: Result[]): ToolOutcome {
  const unchecked = results.flatMap(({ unchecked }) => unchecked ?? []);
  if (unchecked.length === results.length) return { status: "failed", reason: unchecked.join("\n"), fault: "request" };
  const signs = worstFirst(results.flatMap(({ sign }) => sign ?? []));
  const { listed, partial } = shortList([...signs.map(describeSign), ...results.flatMap(({ well }) => well ?? [])]);
  const worst = shortList(signs).listed;
  const verdict = `${signs.length || "None"} of ${results.length - unchecked.length} probed in trouble.`;
  // A server that does not answer has shown no certificate, so none is ruled out.
  const unseen = results
    .filter(({ unchecked, sign }) => unchecked || (sign && sign.kind !== examines))
    .map(({ service }) => service);
  const services = [...new Set(aims.map(({ service }) => service))].filter((service) => !unseen.includes(service));
  return {
    status: "ok",
    evidence: {
      text: [verdict, ...listed].join("\n"),
      query: `${name} ${aims.map(({ target }) => shown(target)).join(" ")}`,
      partial: [...unchecked, partial].filter(Boolean).join(" ") || undefined,
      reading: { examined: { kinds: [examines], services }, signs: worst, unlisted: unlistedIn(signs, worst) },
    },
  };
}
