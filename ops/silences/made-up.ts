import { grouped } from "../../core/util/collections.ts";
import type { Alert } from "../alerts/alert.ts";
import { severityOf } from "../alerts/senders/fields.ts";
import { admits, isNegation, type Labels, type Matcher } from "../labels/matchers.ts";
import { entryOf, type ServicesConfig } from "../services/catalogue.ts";

// A window also concerns the chats of alerts that have not fired yet. Those are made up from the config, and routed.

const MOST_MADE_UP = 50;

/** The values that a matcher spells out. */
const valuesIn = ({ operator, value }: Matcher): string[] =>
  operator === "=" ? [value] : value.replace(/\(\?i\)|\.[*+]|[()^$\\]/g, "").split("|");

/** Label sets with the values that the matchers ask for, taken from them or from those `known`. */
export function labelSetsFor(matchers: Matcher[], known: Matcher[]): Labels[] {
  let sets: Labels[] = [{}];
  for (const [name, same] of grouped(matchers, ({ name }) => name)) {
    if (same.every((matcher) => admits(matcher, ""))) continue;
    const exact = same.filter(({ operator }) => operator === "=");
    const spelt = (exact.length > 0 ? exact : [...same, ...known]).flatMap((one) =>
      one.name === name && !isNegation(one) ? valuesIn(one) : [],
    );
    const values = [...new Set([...spelt, "any"])].filter((value) => same.every((matcher) => admits(matcher, value)));
    sets = sets.flatMap((set) => values.map((value) => ({ ...set, [name]: value }))).slice(0, MOST_MADE_UP);
  }
  return sets;
}

export function alertsWith({ services }: ServicesConfig, given: Labels): Alert[] {
  const labels = { ...entryOf(services, given.service)?.labels, ...given };
  return (labels.severity ? [labels.severity] : ["critical", "warning"]).map((severity) => ({
    ...{ identity: "", status: "firing", name: labels.alertname ?? "Any" },
    ...{ severity: severityOf(severity), labels },
  }));
}
