import { english } from "../../../../../core/util/language.ts";
import { clip } from "../../../../../core/util/text.ts";
import { nameOfKind } from "../../../../diagnosis/findings/words.ts";
import { rankOffThread } from "../../../../diagnosis/ranking/rank.ts";
import { sceneOf } from "../../../../diagnosis/ranking/scene.ts";
import { type MetricsTool, prometheusTool, scopeArguments } from "../toolkit/tool.ts";

const MAX_CAUSES = 5;
const MAX_LINE_LENGTH = 500;

const definition = {
  name: "rank_causes",
  description:
    "Rank the likely root causes by all the checks of metrics and the call graph. `service` is the one that alerted.",
  arguments: scopeArguments,
};

/** Makes the `checks` on one Prometheus, and ranks what they find as an incident's findings are ranked. */
export const rankCausesTool =
  (checks: MetricsTool[]): MetricsTool =>
  (group, clock) =>
    prometheusTool(definition, async ({ service, since }, { source, context }) => {
      const tools = checks.map((check) => check({ sources: [source], suffix: "" }, clock));
      const outcomes = await Promise.all(tools.map((tool) => tool.run({ since, alert: { service } }, context)));
      const evidence = outcomes.flatMap((outcome) => (outcome.status === "ok" ? outcome.evidence : []));
      // In a partial answer, a check that finds no series fails, and the others' signs are still worth ranking.
      const missedSource = evidence.some((one) => one.missedSource) || undefined;
      const failure = outcomes.find((outcome) => "reason" in outcome);
      if (failure && !(missedSource && evidence.some(({ reading }) => reading?.signs?.length))) return failure;
      const readings = evidence.flatMap(({ reading }) => reading ?? []);
      const scene = sceneOf({ service, since }, readings);
      const seen = new Set([
        ...scene.examined.flatMap(({ services }) => services),
        ...scene.calls.flat(),
        ...(missedSource ? scene.clues.map((clue) => clue.service) : []),
      ]);
      if (!missedSource && (seen.size === 0 || (scene.service && !seen.has(scene.service)))) {
        const whose = service ? ` of service ${JSON.stringify(service)}` : "";
        return { status: "empty", searched: `metrics${whose} on Prometheus "${source.id}"` };
      }

      const { verdict, confidence, causes } = await rankOffThread(scene);
      const lines = causes
        .slice(0, MAX_CAUSES)
        .map(({ service, kind, says }, at) => `${at + 1}. ${service} (${nameOfKind(kind, english)}): ${says.en}`);
      const head = verdict
        ? `Likeliest causes among ${seen.size} services, with ${confidence} confidence in the first:`
        : `Inconclusive: nothing among ${seen.size} services explains it.${lines.length > 0 ? " Weak leads:" : ""}`;
      const rest = causes.length > MAX_CAUSES ? [`and ${causes.length - MAX_CAUSES} more`] : [];
      return {
        status: "ok",
        evidence: {
          text: [head, ...lines, ...rest].map((line) => clip(context.redact(line), MAX_LINE_LENGTH)).join("\n"),
          query: tools.map(({ name }) => name).join(", "),
          range: evidence[0]?.range,
          partial: [...new Set(evidence.flatMap(({ partial }) => partial ?? []))].join(" ") || undefined,
          missedSource,
          reading: { calls: scene.calls },
        },
      };
    })(group, clock);
