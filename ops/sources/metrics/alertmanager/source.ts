import { z } from "zod";
import type { Redactor } from "../../../../core/redact/redact.ts";
import { defineTool, failure, type Tool } from "../../../../core/tools/tool.ts";
import { SECOND_MS } from "../../../../core/util/clock.ts";
import { describeError } from "../../../../core/util/errors.ts";
import { clip } from "../../../../core/util/text.ts";
import { type AlertmanagerClient, alertmanagerClient, hasExpired } from "../../../clients/alertmanager/client.ts";
import { type AlertmanagerSettings, alertmanagerSchema } from "../../../clients/alertmanager/settings.ts";
import { matcherList, writtenMatchers } from "../../../labels/matcher-syntax.ts";
import { compileMatchers, formatMatchers } from "../../../labels/matchers.ts";
import { defineSource, type SourceGroup } from "../../source.ts";

const LINES_SHOWN = 50;

const readArguments = z.strictObject({
  list: z.enum(["alerts", "silences"]),
  matchers: writtenMatchers.optional().describe('Only the alerts that fit all of these, such as env="prod"'),
});

type ReadArguments = z.output<typeof readArguments> & { source?: string };

async function readLines(
  client: AlertmanagerClient,
  { list, matchers = [] }: ReadArguments,
  redact: Redactor["redact"],
): Promise<string[]> {
  if (list === "silences") {
    return (await client.silences())
      .filter((silence) => !hasExpired(silence))
      .map(
        ({ status, endsAt, createdBy, matchers, comment }) =>
          `${status.state} until ${endsAt}, by ${createdBy}: {${formatMatchers(matchers)}} ${comment}`,
      );
  }
  const fits = compileMatchers(matcherList.parse(matchers));
  // Masked first, or a pattern could spell out a hidden value.
  return redact(await client.alerts())
    .filter(({ labels }) => fits(labels))
    .map(({ status, startsAt, labels }) => `${status.state} since ${startsAt}: ${JSON.stringify(labels)}`);
}

function readTool({ sources, runOn, suffix }: SourceGroup<AlertmanagerSettings>): Tool {
  const ids = sources.map(({ id }) => id);
  return defineTool<ReadArguments>({
    name: `alertmanager_read${suffix}`,
    description: `List the alerts that fire now in Alertmanager (${ids.join(", ")}), suppressed ones included, or its silences.`,
    effect: "read",
    parameters:
      ids.length > 1
        ? readArguments.extend({ source: z.enum(ids).optional().describe(`Default: ${ids[0]}`) })
        : readArguments,
    timeoutMs: Math.max(...sources.map(({ timeout }) => timeout)) + SECOND_MS,
    runOn,
    async run(args, { signal, redact }) {
      const source = sources.find(({ id }) => id === args.source) ?? sources[0];
      const filters = args.list === "alerts" ? (args.matchers ?? []) : [];
      const query = [`${args.list} in Alertmanager "${source.id}"`, ...filters].join(", ");
      try {
        const lines = await readLines(alertmanagerClient(source, { signal, redact }), args, redact);
        if (lines.length === 0) return { status: "empty", searched: query };
        const text = lines
          .slice(0, LINES_SHOWN)
          .map((line) => clip(redact(line), 500))
          .join("\n");
        const partial = lines.length > LINES_SHOWN ? `The first ${LINES_SHOWN} of ${lines.length}.` : undefined;
        return { status: "ok", evidence: { text, query, partial } };
      } catch (error) {
        signal.throwIfAborted();
        return failure(
          `${describeError(error)}.`,
          `Check that it is running and that [sources.${source.id}]  is right.`,
        );
      }
    },
  });
}

export const alertmanagerSource = defineSource({
  types: ["alertmanager"],
  schema: alertmanagerSchema,
  async probe(source, context) {
    await alertmanagerClient(source, context).silences();
    return "lists its silences";
  },
  tools: (group) => [readTool(group)],
});
