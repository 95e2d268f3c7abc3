import { Output } from "../output.ts";
import { type AlertmanagerFile, otherKeysOf, readAlertmanagerFile } from "./file.ts";
import { carryIntervals } from "./intervals.ts";
import { carryMatchers } from "./matchers.ts";
import { carryReceivers } from "./receivers.ts";
import { carryRoutes } from "./routes.ts";

/** A side with no matchers fits every alert there, and is refused here as a likely slip. */
const EVERY_ALERT = 'alertname=~"(?s).*"';

export interface Choices {
  /** Each as NAME=TARGET. */
  receivers?: string[];
  /** The only alert source to which the routes apply. */
  source?: string;
}

function carryInhibitRules({ inhibit_rules }: AlertmanagerFile, output: Output): void {
  for (const [at, rule] of inhibit_rules.entries()) {
    const sides = [
      carryMatchers(rule.source_match, rule.source_match_re, rule.source_matchers),
      carryMatchers(rule.target_match, rule.target_match_re, rule.target_matchers),
    ];
    // A misspelt key would leave a side wider than was meant.
    const unknown = otherKeysOf.rule(rule).map((key) => `${key} is not known.`);
    const [problem] = [...unknown, ...sides.flatMap(({ problem }) => problem ?? [])];
    const [source, target] = sides.map(({ matchers }) => (matchers.length > 0 ? matchers : [EVERY_ALERT]));
    if (problem) output.notes.add(`inhibit_rules[${at}] is left out, and inhibits nothing: ${problem}`);
    else {
      const id = output.reserve("inhibit_rules", `am-${rule.name || at + 1}`);
      output.write("inhibit_rules", id, { source, target, equal: rule.equal.filter(Boolean), raw_labels: true });
    }
  }
}

export function importAlertmanager(yaml: string, name: string, { receivers = [], source }: Choices = {}) {
  const [file, output] = [readAlertmanagerFile(yaml, name), new Output()];
  const destinations = carryReceivers(file, receivers, output);
  const intervalIds = carryIntervals(file, output);
  carryRoutes(file.route, { output, destinations, intervalIds, sources: source ? [source] : undefined });
  carryInhibitRules(file, output);
  for (const key of otherKeysOf.file(file)) output.notes.add(`${key} is not carried.`);
  if (file.global) output.notes.add("global is not carried, apart from what a channel or a notifier takes from it.");
  return { toml: output.toml, notes: [...output.notes] };
}
