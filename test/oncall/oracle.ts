// Who is on call, worked out as a person with a wall calendar would: a minute at a time, never looking back or ahead.
// It shares no code with the product.

export const DAY = 24 * 60;

export interface PlainLayer {
  people: string[];
  timezone: string;
  start: string;
  shift: string;
  hours?: string;
  days?: string[];
}

/** Times are minutes since 1970. */
export interface Booked {
  person: string;
  from: number;
  until: number;
}

const DAYS_OF_SHIFT = { daily: 1, "3d": 3, weekly: 7 };
const WEEKDAYS_FROM_1970 = ["thu", "fri", "sat", "sun", "mon", "tue", "wed"];

const minuteOfDay = (clock: string) => Number(clock.slice(0, 2)) * 60 + Number(clock.slice(3));

/** It stands still through an hour that is repeated. */
function wallClock(timeZone: string) {
  const format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  let [offset, shown] = [Number.NaN, 0];
  return (minute: number) => {
    if (minute % 60 === 0 || Number.isNaN(offset)) {
      const [, sign = "+", clock = "00:00"] = /GMT([+-])(.*)/.exec(format.format(minute * 60_000)) ?? [];
      offset = minuteOfDay(clock) * (sign === "-" ? -1 : 1);
    }
    shown = Math.max(shown, minute + offset);
    return shown;
  };
}

function layerOnTheWall({ timezone, start, shift, hours, days, people }: PlainLayer) {
  const clock = wallClock(timezone);
  const [opens, closes] = hours ? hours.split("-").map(minuteOfDay) : [9 * 60, 9 * 60];
  const [firstMinute, length] = [Date.parse(start) / 60_000 + opens, DAYS_OF_SHIFT[shift] * DAY];
  let [holder, queue] = [people[0], [...people.slice(1), people[0]]];
  let lastWorked = -1;
  const layer = {
    turn: 0,
    applies: false,
    /** Lists that are in force, and that the layer takes up when it next applies. */
    edits: [] as { people: string[]; isStated: boolean }[],
    inOrder: () => [holder, ...queue],
    tick(minute: number) {
      const reading = clock(minute);
      for (; layer.turn < Math.floor((reading - firstMinute) / length); layer.turn++) {
        holder = queue[0];
        queue = [...queue.slice(1), holder];
      }
      const weekday = WEEKDAYS_FROM_1970[Math.floor((reading - opens) / DAY) % 7];
      layer.applies =
        (reading - opens) % DAY < ((closes - opens + DAY) % DAY || DAY) && (days?.includes(weekday) ?? true);
    },
    work() {
      if (!layer.applies) return;
      while (layer.edits.length > 0) {
        const { people, isStated } = layer.edits.shift();
        const finishes = lastWorked === layer.turn && (!isStated || people.includes(holder));
        const next = (finishes ? queue : [holder, ...queue]).find((name) => people.includes(name)) ?? people[0];
        const fromNext = [...people.slice(people.indexOf(next)), ...people.slice(0, people.indexOf(next))];
        [holder, queue] = finishes ? [holder, fromNext] : [next, [...fromNext.slice(1), next]];
      }
      lastWorked = layer.turn;
    },
  };
  return layer;
}

export function naiveRota(written: PlainLayer[]) {
  const layers = written.map(layerOnTheWall);
  let inForce = written.map(({ people }) => people);
  let pending: { lists: string[][]; from?: number; shift?: number } | undefined;
  const [overrides, absences]: Booked[][] = [[], []];

  return {
    overrides,
    absences,
    /** Made in the minute that is asked about next. */
    edit(lists: string[][], from?: number) {
      pending = { lists, from };
    },
    /** To be asked about every minute in turn. */
    personAt(minute: number): string | null {
      for (const layer of layers) layer.tick(minute);
      if (pending) {
        const top = layers.findLastIndex(({ applies }) => applies);
        const shift = top < 0 ? Number.NaN : layers[top].turn * layers.length + top;
        pending.shift ??= shift;
        if (pending.from ? minute >= pending.from : shift !== pending.shift) {
          for (const [at, people] of pending.lists.entries())
            if (`${people}` !== `${inForce[at]}`) layers[at].edits.push({ people, isStated: Boolean(pending.from) });
          [inForce, pending] = [pending.lists, undefined];
        }
      }
      for (const layer of layers) layer.work();
      const holds = ({ from, until }: Booked) => from <= minute && minute < until;
      const isHere = (name: string) => !absences.some((absence) => holds(absence) && absence.person === name);
      let person = overrides.findLast((override) => holds(override) && isHere(override.person))?.person;
      for (let at = layers.length - 1; at >= 0 && !person; at--)
        if (layers[at].applies) person = layers[at].inOrder().find(isHere);
      return person ?? null;
    },
  };
}
