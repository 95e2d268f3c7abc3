import { parseTarget, TARGET_FORMS } from "../../../core/chat/targets.ts";
import { didYouMean } from "../../../core/config/suggest.ts";
import { grouped } from "../../../core/util/collections.ts";
import { UsageError } from "../../../core/util/errors.ts";
import type { Output } from "../output.ts";
import type { AlertmanagerFile, Route } from "./file.ts";
import { integrationMapper } from "./integrations.ts";

/** The keys of a route that say where its alerts go. */
export interface Destination {
  deliver_to?: string[];
  deliver_to_source?: true;
  drop?: "unless_delivered";
}

const namedBy = ({ receiver, routes }: Route): string[] => [
  ...(receiver ? [receiver] : []),
  ...routes.flatMap(namedBy),
];

/** A name and a target may both hold `=`, so the names that there are decide where to split. */
function readChoice(written: string, names: string[]): { name: string; target: string } {
  const name = names.filter((one) => written.startsWith(`${one}=`)).sort((a, b) => b.length - a.length)[0];
  if (!written.includes("=")) throw new UsageError("--receiver takes NAME=TARGET, such as team-db=slack:C042.");
  if (name === undefined) {
    const [typed = ""] = written.split("=");
    const remedy = didYouMean(typed, names) || ` It has: ${names.join(", ")}.`;
    throw new UsageError(`The file has no receiver "${typed}".${remedy}`);
  }
  const target = written.slice(name.length + 1);
  if ((parseTarget(target)?.kind ?? "origin") === "origin")
    throw new UsageError(`--receiver ${name}: "${target}" is not a target. Write ${TARGET_FORMS}.`);
  return { name, target };
}

/** Only a receiver that is known to do nothing drops alerts. Whatever cannot be carried goes to the source's targets. */
export function carryReceivers(file: AlertmanagerFile, choices: string[], output: Output): Map<string, Destination> {
  const used = new Set(namedBy(file.route));
  const names = [...new Set([...file.receivers.map(({ name }) => name), ...used])];
  const chosen = grouped(
    choices.map((written) => readChoice(written, names)),
    ({ name }) => name,
  );
  const mapIntegration = integrationMapper(file.global ?? {}, output);

  function destinationOf(name: string): Destination {
    const targets = chosen.get(name)?.map(({ target }) => target);
    if (targets) return { deliver_to: [...new Set(targets)] };
    const instead = `Its alerts go to their source's deliver_to, or with no target at all to the admins. To choose: --receiver ${JSON.stringify(`${name}=TARGET`)}`;
    const { name: _name, ...integrations } = file.receivers.find((receiver) => receiver.name === name) ?? { name };
    const mapped = Object.entries(integrations).flatMap(([key, all]) =>
      [all ?? []].flat().map((settings) => ({ key, ...mapIntegration(key.replace(/_configs$/, ""), settings) })),
    );
    if (!file.receivers.some((receiver) => receiver.name === name)) {
      output.notes.add(`The receiver "${name}" is not defined in this file. ${instead}`);
      return { deliver_to_source: true };
    }
    if (mapped.length === 0) {
      output.notes.add(`The receiver "${name}" has no integration, so alerts that go only to it are dropped.`);
      return { drop: "unless_delivered" };
    }
    const [carried, missed] = [mapped.filter((one) => "target" in one), mapped.filter((one) => "why" in one)];
    for (const { key, why } of missed)
      output.notes.add(`The receiver "${name}": ${key} is not carried, as ${why}. ${instead}`);
    if (carried.length > 0)
      output.notes.add("Titles, texts and send_resolved are not carried: chats get Dutyroom's cards.");
    return {
      deliver_to: carried.length > 0 ? [...new Set(carried.map(({ target }) => target))] : undefined,
      deliver_to_source: missed.length > 0 || undefined,
    };
  }

  for (const name of names)
    if (!used.has(name)) output.notes.add(`The receiver "${name}" is left out: no route names it.`);
  return new Map([...used].map((name) => [name, destinationOf(name)]));
}
