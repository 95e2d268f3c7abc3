import type { Directory } from "../../core/chat/directory.ts";
import type { References } from "../../core/config/references.ts";
import { DAY_MS, later } from "../../core/util/clock.ts";
import { english } from "../../core/util/language.ts";
import { unknownHolidays } from "../analysis/working-days.ts";
import type { NamedRota, OnCallConfig } from "./config.ts";
import { layersOf, workingDaysOf, writtenLayers } from "./definition.ts";
import { canBePaged } from "./follow-config.ts";
import { inTurn, type Layer, nearestTurn, turnStartMs } from "./layers.ts";
import { configuredRoster } from "./roster.ts";
import { allRotas, gapsIn } from "./rotas.ts";
import { latest } from "./spans.ts";
import { describeGaps } from "./wording.ts";

const CHECKED_AHEAD_MS = 35 * DAY_MS;

export function checkRotas({ rotas }: OnCallConfig, check: References, directory: Directory): void {
  const problemWithTarget = (target: string) => directory.problemWithTarget(target);
  function problemWithPerson(name: string): string | undefined {
    if (!directory.people.has(name)) return problemWithTarget(`person:${name}`);
    return canBePaged(directory, name)
      ? undefined
      : `"${name}" cannot be paged. Give [people.${name}] an account or a contact.`;
  }
  for (const [id, rota] of Object.entries(rotas)) {
    const checkPeople = (path: (string | number)[], names?: string | string[]) =>
      check.each(["rotas", id, ...path], names, problemWithPerson);
    for (const key of ["people", "backup"] as const) {
      checkPeople([key], rota[key]);
      for (const [at, layer] of rota.layers.entries()) checkPeople(["layers", at, key], layer[key]);
    }
    for (const [at, { person }] of rota.overrides.entries()) checkPeople(["overrides", at, "person"], person);
    for (const [alias, person] of Object.entries(rota.feed_names)) checkPeople(["feed_names", alias], person);
    check.each(["rotas", id, "deliver_to"], rota.deliver_to, problemWithTarget);
  }
}

function gapWarning(rota: NamedRota, now: Date): string | false {
  if (!rota.warn_of_gaps || rota.feed_url) return false;
  const horizon = later(now, CHECKED_AHEAD_MS);
  const gaps = gapsIn(configuredRoster(rota, now, horizon), now, horizon);
  const ahead = gaps.map(({ from, until }) => ({ from: latest(from, now), until }));
  const remedy = "Pages then go to its other people. Add a layer beneath the others, or set warn_of_gaps = false.";
  return gaps.length > 0 && `has gaps. ${describeGaps(ahead, rota.timezone)(english)} ${remedy}`;
}

/** Turns pass whether or not the layer applies, so seven people with daily shifts each keep one weekday for good. */
function idleWarning(layer: Layer): string | false {
  const idle = new Set(layer.people);
  for (let [count, from] = [0, 0]; count < 7 * layer.people.length && idle.size > 0; count++) {
    const turn = nearestTurn(layer, turnStartMs(layer, from), "ahead");
    if (turn === undefined) break;
    idle.delete(inTurn(layer.people, undefined, turn)[0] ?? "");
    from = Math.max(from, turn) + 1;
  }
  const names = [...idle].join(", ");
  return idle.size > 0 && `has a layer in which no turn of ${names} falls within its hours and days. Change its shift.`;
}

export function rotaWarnings({ rotas }: OnCallConfig): string[] {
  const now = new Date();
  return allRotas(rotas).flatMap((rota) => {
    const byHolidays = writtenLayers(rota).filter(({ only }) => only);
    const warnings = [
      gapWarning(rota, now),
      ...layersOf(rota, now).map(idleWarning),
      ...byHolidays.map((layer) => unknownHolidays(workingDaysOf(rota, layer), now)),
      rota.holidays &&
        byHolidays.length === 0 &&
        'names holidays, but no layer follows them. Give a layer only = "working_days" or "days_off".',
    ];
    return [...new Set(warnings)].flatMap((warning) => (warning ? `[rotas.${rota.id}] ${warning}` : []));
  });
}
