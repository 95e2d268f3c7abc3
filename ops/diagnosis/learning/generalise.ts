import type { PlannedCall } from "../../../core/checks/batches.ts";
import type { Subject } from "../playbooks/plan.ts";

/** The next incident has times of its own. */
const TIMES = ["since", "until", "time", "range"];
/** Labels that say where an alert is, and not what it is about. */
const PLACES = ["instance", "pod", "host", "node", "container", "job", "namespace", "cluster"];
const MATCHER = /(\w+)\s*=~?\s*(["'])([^"'\\]+)\2/g;

/** Puts placeholders where a call named the alert's own service, instance or other labels. */
export function generalise({ tool, args }: PlannedCall, { service, labels }: Subject): PlannedCall {
  function placeholderFor(key: string, value: string): string | undefined {
    if (key !== "service" && labels[key] === value) return `{labels.${key}}`;
    if (value === service) return "{service}";
    const place = PLACES.find((name) => labels[name] === value);
    return place && `{labels.${place}}`;
  }
  function loosen(key: string, value: unknown): unknown {
    if (Array.isArray(value)) return value.map((item) => loosen(key, item));
    if (typeof value !== "string" || key === "source") return value;
    return (
      placeholderFor(key, value) ??
      value.replace(MATCHER, (matcher, label: string, _quote, wanted: string) => {
        const placeholder = placeholderFor(label, wanted);
        if (placeholder) return `${label}="${placeholder}"`;
        // The alert does not say which instance it will be next time, so look at them all.
        return /^(instance|pod)\s*=(?!~)/.test(matcher) ? `${label}!=""` : matcher;
      })
    );
  }
  const kept = Object.entries(args).filter(([key]) => !TIMES.includes(key));
  return { tool, args: Object.fromEntries(kept.map(([key, value]) => [key, loosen(key, value)])) };
}

/** A write that names anything but the alert's own labels, such as a session or a revision, fits no other incident. */
export const isPortable = ({ args }: PlannedCall): boolean =>
  Object.values(args).every((value) => typeof value === "string" && /^\{[\w./-]+\}$/.test(value));
