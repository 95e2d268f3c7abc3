import { didYouMean } from "../../core/config/suggest.ts";
import { grouped } from "../../core/util/collections.ts";
import { ALL_LABELS } from "../incidents/config.ts";
import type { Matcher } from "../labels/matchers.ts";
import type { SilencesConfig } from "../silences/config.ts";
import type { SeenLabels } from "./recent.ts";

const TABLES_SHOWN = 3;

export interface LabelUse {
  label: string;
  table: string;
}

/** The labels on which routes, inhibit rules and windows rely, apart from those that we give alerts ourselves. */
export function labelsUsedIn({ alert_routes, inhibit_rules, maintenance, monitors }: SilencesConfig): LabelUse[] {
  const ofMonitors = Object.values(monitors).flatMap(({ labels }) => ["monitor", ...Object.keys(labels)]);
  const ours = new Set(["alertname", "severity", "service", ALL_LABELS, ...ofMonitors]);
  const usesIn = <Entry>(section: string, entries: Record<string, Entry>, of: (entry: Entry) => (Matcher | string)[]) =>
    Object.entries(entries).flatMap(([id, entry]) =>
      of(entry).map((one) => ({ label: typeof one === "string" ? one : one.name, table: `[${section}.${id}]` })),
    );
  return [
    ...usesIn("alert_routes", alert_routes, ({ matchers, group_by = [] }) => [...matchers, ...group_by]),
    ...usesIn("inhibit_rules", inhibit_rules, ({ source, target, equal }) => [...source, ...target, ...equal]),
    ...usesIn("maintenance", maintenance, ({ matchers }) => matchers),
  ].filter(({ label }) => !ours.has(label));
}

/** One warning a label. With no alerts to go by, there is none. */
export function unseenLabels(uses: LabelUse[], { alerts, days, labels }: SeenLabels): string[] {
  const unseen = alerts > 0 ? uses.filter(({ label }) => !labels.includes(label)) : [];
  return [...grouped(unseen, ({ label }) => label)].map(([label, same]) => {
    const tables = [...new Set(same.map(({ table }) => table))];
    const more = tables.length > TABLES_SHOWN ? ` and ${tables.length - TABLES_SHOWN} more` : "";
    const remedy = didYouMean(label, [...labels, "alertname", "severity", "service"]) || " Check its spelling.";
    return `No recent alert has the label "${label}", named in ${tables.slice(0, TABLES_SHOWN).join(", ")}${more} (${alerts} looked at, from ${days} days).${remedy}`;
  });
}
