import { z } from "zod";
import { didYouMean } from "../../core/config/suggest.ts";
import { UsageError } from "../../core/util/errors.ts";
import { ALERT_SEVERITIES } from "../alerts/alert.ts";
import { sourcesIn } from "../alerts/monitored.ts";
import { withRealName } from "../alerts/names.ts";
import { readMember } from "../alerts/senders/alertmanager.ts";
import { NO_SOURCE } from "../alerts/wake.ts";
import { isPlumbing } from "../alerts/watchdog.ts";
import { sidesOf } from "../inhibition/rules.ts";
import { compileMatchers, type Labels } from "../labels/matchers.ts";
import type { PagingConfig } from "../paging/config.ts";
import { matchableOf } from "../services/catalogue.ts";
import type { SilencesConfig } from "../silences/config.ts";
import { configuredWindows } from "../silences/configured.ts";
import { outcomeOf, outcomeSchema, type Setup } from "./outcome.ts";

export type DryRunConfig = SilencesConfig & PagingConfig;

export const testedSchema = outcomeSchema.extend({
  source: z.string().nullable(),
  severity: z.enum(ALERT_SEVERITIES),
  isWatchdog: z.boolean().describe("It is Watchdog or InfoInhibitor, which open no incident"),
  inhibitRules: z.array(z.string()).describe("Those that hold it back while one of their sources fires"),
  maintenance: z.array(z.string()).describe("The config's windows that cover it then"),
});

export type Tested = z.output<typeof testedSchema>;

function sourceFor(config: DryRunConfig, named: string | undefined): string | undefined {
  const known = sourcesIn(config);
  if (named === undefined) {
    const sources = Object.entries(config.alert_sources);
    return (sources.find(([, { type }]) => type === "alertmanager") ?? sources[0])?.[0];
  }
  if (known.includes(named)) return named;
  const remedy = didYouMean(named, known) || (known.length > 0 ? ` Name one of: ${known.join(", ")}.` : " Name none.");
  throw new UsageError(`There is no alert source "${named}".${remedy}`);
}

/** The labels are read as Alertmanager's are. Throws a `UsageError` for a source that is not there. */
export async function testLabels(
  setup: Setup<DryRunConfig>,
  { labels, source: named, at }: { labels: Labels; source?: string; at: Date },
): Promise<Tested> {
  const { config } = setup;
  const [source, alert] = [sourceFor(config, named), withRealName(readMember({ status: "firing", labels }))];
  const outcome = await outcomeOf(setup, source ?? NO_SOURCE, alert, at);
  const asTarget = { key: "", alert, firing: false, staleAt: null, isActive: !outcome.dropped };
  const covering = configuredWindows(config, at).filter(
    ({ startsAt, endsAt, matchers }) =>
      startsAt <= at && at < endsAt && compileMatchers(matchers)(matchableOf(config.services, alert)),
  );
  return {
    ...outcome,
    source: source ?? null,
    severity: alert.severity,
    isWatchdog: isPlumbing(alert),
    inhibitRules: sidesOf(config, asTarget).map(({ ruleId }) => ruleId),
    maintenance: [...new Set(covering.map(({ configKey }) => configKey.replace(/:.*/, "")))],
  };
}
