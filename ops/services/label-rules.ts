import type { Labels } from "../labels/matchers.ts";
import { type Catalogue, entryOf, isOwnName, NAMING_LABELS } from "./catalogue.ts";

/** An alert with these labels is about the service, unless it also has all the labels of one of its rivals. */
export interface LabelRule {
  /** An empty value stands for a missing label. */
  labels: Labels;
  unless: Labels[];
}

/** `serviceOf` turned round, as far as the catalogue goes, for a system that can only compare labels. */
export function labelRulesOf(catalogue: Catalogue, name: string): LabelRule[] {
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
