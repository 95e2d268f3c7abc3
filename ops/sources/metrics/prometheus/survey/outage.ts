import type { Place } from "./levels.ts";

const MOST_NAMED = 3;

/** The same text serves both languages, so the rest are counted in no words. */
export function nameSome(all: string[]): string {
  const names = [...new Set(all)];
  return names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? `, +${names.length - MOST_NAMED}` : "");
}

export const describeSome = (places: Place[]): string =>
  nameSome(places.map(({ instance, service }) => instance ?? service));

/** The node and the zone that hold all of a service's failing copies and none of its others, if it has others. */
export function confinedPlaces(failing: Place[], all: Place[]): Record<string, string> | undefined {
  const well = all.filter(({ instance }) => !failing.some((one) => one.instance === instance));
  const confined = (["node", "zone"] as const).flatMap((label) => {
    const value = failing[0]?.[label];
    const isHere = (place: Place) => place[label] === value;
    return value && well.length > 0 && failing.every(isHere) && !well.some(isHere) ? [[label, value]] : [];
  });
  return confined.length > 0 ? Object.fromEntries(confined) : undefined;
}
