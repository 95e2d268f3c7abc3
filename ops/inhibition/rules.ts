import { oncePer } from "../../core/util/collections.ts";
import { clip } from "../../core/util/text.ts";
import { type Alert, digestOf } from "../alerts/alert.ts";
import type { InhibitionConfig } from "../incidents/config.ts";
import { labelsSeenBy } from "../incidents/route-finder.ts";
import { compileMatchers, type Matchable } from "../labels/matchers.ts";
import { matchableOf } from "../services/catalogue.ts";
import type { Side } from "./tables.ts";

/** The latest that is known of an alert. */
export interface Sighting {
  key: string;
  alert: Alert;
  /** It fires, and so can inhibit others until `staleAt`. */
  firing: boolean;
  staleAt: Date | null;
  /** It could page, and so can be inhibited. One that flaps can while it does not fire, and a dropped one cannot. */
  isActive: boolean;
}

export const rulesIn = oncePer((rules: InhibitionConfig["inhibit_rules"]) =>
  Object.entries(rules).map(([id, rule]) => ({
    ...rule,
    id,
    digest: digestOf([id, rule]),
    fitsSource: compileMatchers(rule.source),
    fitsTarget: compileMatchers(rule.target),
  })),
);

/** A missing label is empty, so two alerts that both lack it agree. Of `service`, what the alert is about counts. */
const valueIn = (labels: Matchable, name: string) => (Object.hasOwn(labels, name) ? [labels[name]].flat().at(-1) : "");

export function sidesOf(config: InhibitionConfig, sighting: Sighting): (Side & { ruleId: string })[] {
  const { key, alert, firing, staleAt, isActive } = sighting;
  if (!firing && !isActive) return [];
  const usual = matchableOf(config.services, alert);
  return rulesIn(config.inhibit_rules).flatMap((rule) => {
    const labels = labelsSeenBy(rule, alert, usual);
    const [isSource, isTarget] = [rule.fitsSource(labels), rule.fitsTarget(labels)];
    if (!isSource && !isTarget) return [];
    const scope = digestOf([rule.digest, rule.equal.map((name) => valueIn(labels, name))]);
    const name = clip(alert.name, 200);
    const side = { key, rule: rule.digest, ruleId: rule.id, scope, name, isTwoSided: isSource && isTarget };
    return [
      ...(isSource && firing ? [{ ...side, isSource: true, expiresAt: staleAt }] : []),
      ...(isTarget && isActive ? [{ ...side, isSource: false, expiresAt: null }] : []),
    ];
  });
}
