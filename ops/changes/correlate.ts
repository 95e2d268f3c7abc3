import { z } from "zod";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { ANY_SERVICE, type Sign } from "../../core/tools/signs.ts";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { formatDuration, HOUR_MS, later, MINUTE_MS } from "../../core/util/clock.ts";
import { clip, oneLine } from "../../core/util/text.ts";
import { listChanges } from "./changes.ts";

type Change = Awaited<ReturnType<typeof listChanges>>[number];

const LOOK_BACK_MS = 2 * HOUR_MS;
const LOOK_AHEAD_MS = 30 * MINUTE_MS;
const MOST_READ = 1000;
const MOST_SHOWN = 20;
const KINDS_IN_CHINESE = { deploy: "发布", config: "配置变更", flag: "开关变更" };

export function correlateChangesTool({ db, clock }: Runtime): Tool {
  return defineTool({
    name: "correlate_changes",
    description: "Finds the deploys, config changes and flag changes around the start of some trouble, nearest first.",
    effect: "read",
    parameters: z.strictObject({
      service: z.string().optional().describe("Default: all"),
      since: z.iso.datetime({ offset: true }).optional().describe("When the trouble began; default: 15 minutes ago"),
    }),
    async run({ service, since }) {
      const now = clock.now();
      const onset = since ? new Date(since) : later(now, -15 * MINUTE_MS);
      const [from, to] = [later(onset, -LOOK_BACK_MS), new Date(Math.min(+now, +onset + LOOK_AHEAD_MS))];
      const steps = await listChanges(db, { from, to, services: service ? [service] : [], limit: MOST_READ });
      const found = firstSteps(steps).sort((a, b) => Math.abs(+a.at - +onset) - Math.abs(+b.at - +onset));
      const query = `changes to ${service ?? "any service"}`;
      const range = { from: from.toISOString(), to: to.toISOString() };
      if (found.length === 0) return { status: "empty", searched: `${query} from ${range.from} to ${range.to}` };

      const shown = found.slice(0, MOST_SHOWN);
      const lines = shown.map((change) => {
        const gap = `${formatDuration(Math.abs(+change.at - +onset))} ${change.at > onset ? "after" : "before"}`;
        return `${gap}: ${change.service ?? change.name ?? "no service named"}, ${change.kind} ${detailsOf(change)}`;
      });
      const text = [`Changes near ${onset.toISOString()}: ${found.length}. Nearness is not proof.`, ...lines].join(
        "\n",
      );
      const isCut = found.length > MOST_SHOWN || steps.length === MOST_READ;
      const partial = isCut ? `Only ${shown.length} are shown; name a service.` : undefined;
      return { status: "ok", evidence: { text, query, range, partial, reading: { signs: shown.flatMap(signOf) } } };
    },
  });
}

/** A rollout reports several steps, and can do harm from the first. `steps` come newest first. */
function firstSteps(steps: Change[]): Change[] {
  const rollouts: Change[] = [];
  const unfinished = new Set<string>();
  for (const step of steps.toReversed()) {
    const key = JSON.stringify([step.kind, step.service ?? step.name, step.environment, step.version]);
    if (!unfinished.has(key) && step.status !== "cancelled") rollouts.push(step);
    if (step.status === "started") unfinished.add(key);
    else unfinished.delete(key);
  }
  return rollouts;
}

function detailsOf({ version, summary, environment, author }: Change): string {
  const facts = [version && !summary.includes(version) && version, clip(oneLine(summary), 100), environment, author];
  return facts.filter(Boolean).join(" · ");
}

function signOf(change: Change): Sign[] {
  const { service, name, source, kind, environment, at } = change;
  if (!service && kind === "deploy") return [];
  const details = detailsOf(change);
  const led = (word: string) => (details.toLowerCase().startsWith(word) ? details : `${word} ${details}`);
  const says = { en: led(kind), zh: led(KINDS_IN_CHINESE[kind]) };
  const place = service ? { service } : { service: clip(oneLine(name ?? source), 100), instance: ANY_SERVICE };
  return [
    { kind: "deploy", ...place, environment: environment ?? undefined, strength: 0.6, since: at.toISOString(), says },
  ];
}
