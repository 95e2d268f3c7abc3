import { MASK } from "../../../core/redact/spans.ts";
import { admits, equalTo, isNegation, type Labels, type Matcher } from "../../labels/matchers.ts";
import { type Catalogue, entryOf, isOwnName, NAMING_LABELS } from "../../services/catalogue.ts";

// Alertmanager sees only an alert's own labels. Whatever it mutes we never hear of, so a copy may be narrower than its
// window, which then does the rest here, and is never broader.

/** Each is a silence there. */
const MOST_SETS = 20;

/** It cannot say "not all of these", so each way of differing from a rival takes a set of its own. */
function setsFor({ labels, unless }: LabelRule): Matcher[][] {
  let sets = [equalTo(labels)];
  for (const rival of unless) {
    const differences = equalTo(rival).map((matcher): Matcher => ({ ...matcher, operator: "!=" }));
    const rulesOut = (set: Matcher[]) =>
      differences.some(({ name, value }) => set.some((own) => own.name === name && !admits(own, value)));
    sets = sets.flatMap((set) => (rulesOut(set) ? [set] : differences.map((one) => [...set, one]))).slice(0, MOST_SETS);
  }
  return sets;
}

/** Here these two labels are never missing. */
const withPresence = (matcher: Matcher): Matcher[] =>
  ["alertname", "severity"].includes(matcher.name) && admits(matcher, "")
    ? [matcher, { name: matcher.name, operator: "=~", value: ".+" }]
    : [matcher];

/** The silences that stand for a window in Alertmanager. */
export function translateWindow(catalogue: Catalogue, matchers: Matcher[]): Matcher[][] {
  if (matchers.some(({ value }) => value.includes(MASK))) return [];
  const onService = matchers.filter(({ name }) => name === "service");
  const rest = matchers.filter((matcher) => matcher.name !== "service" || isNegation(matcher));
  // An exporter's alert about the service that is to be spared has another name in its label.
  const spares = onService.some((matcher) => isNegation(matcher) && matcher.value !== "");
  const named = onService.every(isNegation)
    ? []
    : Object.keys(catalogue).filter((name) => onService.every((matcher) => admits(matcher, name)));
  const translated = named
    .flatMap((name) => labelRulesOf(catalogue, name).filter(({ labels }) => spares || labels.service !== name))
    .flatMap(setsFor)
    .map((set) => [...rest, ...set]);
  return [...(spares ? [] : [matchers]), ...translated].slice(0, MOST_SETS).map((set) => set.flatMap(withPresence));
}

/** An alert with these labels is about the service, unless it also has all the labels of one of its rivals. */
interface LabelRule {
  /** An empty value stands for a missing label. */
  labels: Labels;
  unless: Labels[];
}

/** `serviceOf` turned round, as far as the catalogue goes, for a system that can only compare labels. */
function labelRulesOf(catalogue: Catalogue, name: string): LabelRule[] {
  const own = entryOf(catalogue, name)?.labels ?? {};
  const [names, closeness] = [Object.keys(catalogue), Object.keys(own).length];
  const rivals = Object.values(catalogue).flatMap(({ labels = {} }, at) => {
    const lead = Object.keys(labels).length - closeness;
    return lead > 0 || (lead === 0 && closeness > 0 && at < names.indexOf(name)) ? [labels] : [];
  });
  const ruleFor = (labels: Labels): LabelRule => ({
    labels,
    unless: rivals.map((rival) =>
      Object.fromEntries(Object.entries(rival).filter(([label, value]) => labels[label] !== value)),
    ),
  });
  // An entry's empty value asks for a label that is there and empty, which cannot be told from a missing one.
  if (closeness > 0) return Object.values(own).includes("") ? [] : [ruleFor(own)];
  if (!isOwnName(name)) return [];
  return NAMING_LABELS.map((label, at) =>
    ruleFor({ ...Object.fromEntries(NAMING_LABELS.slice(0, at).map((earlier) => [earlier, ""])), [label]: name }),
  );
}
