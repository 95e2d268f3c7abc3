import type { Redactor } from "../../../core/redact/redact.ts";

/** Fills in variables from the environment and masks their values. Throws, naming every one that is missing. */
export function fillVariables(table: Record<string, string>, redactor: Redactor): Record<string, string> {
  const missing = new Set<string>();
  function read(_written: string, name: string): string {
    const value = process.env[name]?.replace(/[\r\n]+$/, "") ?? "";
    if (value.trim()) redactor.addSecret(value, { forGood: true });
    else missing.add(name);
    return value;
  }
  const filled = Object.entries(table).map(([key, value]) => [key, value.replace(/\$\{([^{}]+)\}/g, read)]);
  if (missing.size === 0) return Object.fromEntries(filled);
  throw new Error(`the environment lacks ${[...missing].join(" and ")}. Set what is missing and start Dutyroom again.`);
}
