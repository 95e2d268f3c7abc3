import { z } from "zod";
import { text } from "../../../core/config/fields.ts";
import type { Sign, SignKind } from "../../../core/tools/signs.ts";
import { defineTool, type Tool } from "../../../core/tools/tool.ts";
import { withDeadline } from "../../../core/util/abort.ts";
import { type Clock, formatDuration, MINUTE_MS, SECOND_MS } from "../../../core/util/clock.ts";
import { describeError } from "../../../core/util/errors.ts";
import type { Named } from "../../clients/settings.ts";
import type { SourceGroup } from "../source.ts";
import type { StoreSettings } from "./settings.ts";

const DEFAULT_SINCE_MS = 15 * MINUTE_MS;
/** A fault begins before the alert about it does. */
const LEAD_MS = 5 * MINUTE_MS;
const MAX_SIGNS = 20;

/** What a check found in one source. */
export interface Finding {
  /** Said when there is no sign. */
  verdict: string;
  signs: Omit<Sign, "service">[];
  details: string[];
  /** What could not be seen. With a gap, nothing is ruled out. */
  gap?: string;
}

export interface Visit {
  nowMs: number;
  /** Shortly before the alert began. */
  fromMs: number;
  /** Aborts when the check is over. */
  ended: AbortSignal;
  /** Collects the statements sent, as evidence. */
  queries: Set<string>;
}

interface Survey<Settings> {
  name: string;
  description: string;
  kinds: SignKind[];
  examine(source: Named<Settings>, visit: Visit): Promise<Finding>;
}

export const showSeconds = (seconds: number): string => formatDuration(seconds * SECOND_MS);

export const secondsBefore = ({ nowMs }: Visit, seconds: number): string =>
  new Date(nowMs - seconds * SECOND_MS).toISOString();

/** Lets a source's own timeout, which names the source, come before the runner's. */
export const toolTimeoutMs = (sources: { timeout: number }[]): number =>
  Math.max(...sources.map(({ timeout }) => timeout)) + 2 * SECOND_MS;

export function listed<T>(items: T[], limit: number, show: (item: T) => string): string[] {
  const lines = items.slice(0, limit).map(show);
  return items.length > limit ? [...lines, `  and ${items.length - limit} more`] : lines;
}

const serviceOf = ({ service, id }: Named<StoreSettings>) => service ?? id;
const worstOf = ({ signs }: Finding) => Math.max(0, ...signs.map(({ strength }) => strength));

/** A tool that runs one check on all the sources at once. */
export function surveyTool<Settings extends StoreSettings>(
  { sources, runOn, suffix }: SourceGroup<Settings>,
  clock: Clock,
  { name, description, kinds, examine }: Survey<Settings>,
): Tool {
  return defineTool({
    name: `${name}${suffix}`,
    description,
    effect: "read",
    parameters: z.strictObject({
      source: z
        .enum(sources.map(({ id }) => id))
        .optional()
        .describe("Default: all"),
      service: text.optional().describe("Only the sources of this service"),
      since: z.iso.datetime({ offset: true }).optional().describe("When the trouble began"),
    }),
    timeoutMs: toolTimeoutMs(sources),
    runOn,
    async run({ source: id, service, since }, { signal }) {
      const chosen = sources.filter((one) => (!id || one.id === id) && (!service || serviceOf(one) === service));
      if (chosen.length === 0) {
        const known = sources.map((one) => `${one.id} is ${serviceOf(one)}`).join(", ");
        return { status: "empty", searched: `a source of the service ${service} (${known})` };
      }
      const nowMs = clock.now().getTime();
      const fromMs = (since ? Date.parse(since) : nowMs - DEFAULT_SINCE_MS) - LEAD_MS;
      const queries = new Set<string>();
      const failures: string[] = [];
      const results = await Promise.all(
        chosen.map(async (source) => {
          try {
            const visit = (ended: AbortSignal) => examine(source, { nowMs, fromMs, ended, queries });
            return [{ ...(await withDeadline(source.timeout, signal, visit)), source }];
          } catch (error) {
            signal.throwIfAborted();
            failures.push(`${source.id} could not be read: ${describeError(error)}.`);
            return [];
          }
        }),
      );
      const found = results.flat().sort((a, b) => worstOf(b) - worstOf(a));
      if (found.length === 0) {
        const tryInstead = "Check that the server is up, and the source's url and grants.";
        return { status: "failed", reason: failures.join(" "), tryInstead };
      }

      const gaps = found.flatMap(({ source, gap }) => (gap ? `${source.id}: ${gap}` : []));
      const unclear = chosen.filter((one) => !found.some(({ source, gap }) => source === one && !gap)).map(serviceOf);
      const services = [...new Set(chosen.map(serviceOf))].filter((one) => !unclear.includes(one));
      const signs = found
        .flatMap(({ source, signs }) => signs.map((sign) => ({ ...sign, service: serviceOf(source) })))
        .sort((a, b) => b.strength - a.strength);
      return {
        status: "ok",
        evidence: {
          text: found.map((finding) => showFinding(finding.source.id, finding)).join("\n\n"),
          query: [...queries].join(";\n"),
          partial: [...failures, ...gaps].join(" ") || undefined,
          missedSource: failures.length > 0 || undefined,
          reading: { examined: { kinds, services }, signs: signs.slice(0, MAX_SIGNS) },
        },
      };
    },
  });
}

function showFinding(id: string, { verdict, signs, details }: Finding): string {
  const worst = signs.toSorted((a, b) => b.strength - a.strength).slice(0, 3);
  return [`${id}: ${worst.map(({ says }) => says.en).join("; ") || verdict}.`, ...details].join("\n");
}
