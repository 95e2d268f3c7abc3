import { expect, test } from "vitest";
import { SERVER } from "../../core/audit/audit.ts";
import { transact } from "../../core/runtime/runtime.ts";
import { addAbsence } from "../../ops/oncall/absences.ts";
import { onCallSections } from "../../ops/oncall/config.ts";
import { coverAt } from "../../ops/oncall/duty.ts";
import { followRotas } from "../../ops/oncall/follow-config.ts";
import { allRotas, rotaNamed, scheduleOf } from "../../ops/oncall/rotas.ts";
import { startDutyroom } from "../support/dutyroom.ts";
import { DAY, naiveRota, type PlainLayer } from "./oracle.ts";

const PEOPLE = [..."abcdefghij"];
const ZONES = ["America/New_York", "Europe/Berlin", "Australia/Sydney"];
const HOURS = ["09:00-17:30", "21:00-09:00", "01:30-13:00", "17:30-01:30", "06:00-06:00"];
const DAYS = [undefined, ["mon", "tue", "wed", "thu", "fri"], ["sat", "sun"], ["tue", "fri"]];
const FIRST = Date.parse("2031-01-01") / 60_000;
const END = FIRST + 365 * DAY;

const timeOf = (minute: number) => new Date(minute * 60_000);
const written = (minute: number) => timeOf(minute).toISOString().slice(0, 16);

function dice(seed: number) {
  let state = seed;
  const below = (bound: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % bound;
  };
  const pick = <Item>(items: Item[]) => items[below(items.length)];
  const shuffled = (names: string[]) => names.reduce((all, name) => all.toSpliced(below(all.length + 1), 0, name), []);
  return { below, pick, shuffled };
}

test.each([20_310, 77_003])(
  "seed %i: a year in three zones, with edits, has one answer a minute and keeps its past",
  async (seed) => {
    const { below, pick, shuffled } = dice(seed);
    const toml = PEOPLE.map((name) => `[people.${name}]\nrole = "operator"\naccounts = ["hook:${name}"]`).join("\n");
    const room = await startDutyroom({ toml });
    await room.settle();
    const { runtime } = room.app;

    const layers: PlainLayer[] = [pick(ZONES), ...ZONES].map((timezone, at) => ({
      people: shuffled(PEOPLE).slice(0, 1 + below(4)),
      timezone,
      start: `2030-12-${10 + at}`,
      shift: pick(["daily", "3d", "weekly"]),
      // With an odd seed nothing lies beneath the layers, so there are gaps.
      ...((at > 0 || seed % 2 === 1) && { hours: pick(HOURS), days: pick(DAYS.slice(at > 0 ? 1 : 0)) }),
    }));
    const oracle = naiveRota(layers);
    let [lists, earlierLists] = [layers.map(({ people }) => people), layers.map(({ people }) => people)];
    let [overrides, rotas] = [[], {}];
    let stated: number | undefined;
    const at = (minute: number, work) => transact({ ...runtime, clock: { now: () => timeOf(minute) } }, work);

    async function load(minute: number) {
      if (stated <= minute) stated = undefined;
      const table = {
        timezone: "UTC",
        layers: layers.map((layer, at) => ({ ...layer, people: lists[at] })),
        overrides,
      };
      rotas = onCallSections.rotas.parse({ web: { ...table, from: stated && written(stated) } });
      await at(minute, (tx) => followRotas(tx, allRotas(rotas)));
      oracle.edit(lists, stated);
    }
    function editPeople(change: (people: string[]) => string[]) {
      const which = below(layers.length);
      [lists, earlierLists] = [lists.with(which, change(lists[which])), lists];
    }
    const append = () => editPeople((people) => [...new Set([...people, pick(PEOPLE)])]);
    const remove = () =>
      editPeople((people) => (people.length > 1 ? people.toSpliced(below(people.length), 1) : ["j"]));
    const edits = [
      append,
      remove,
      () => editPeople(shuffled),
      () => {
        lists = earlierLists;
      },
      (minute) => {
        stated = minute + below(9 * DAY) + 1;
        pick([append, remove])();
      },
      (minute) => {
        const [person, from, until] = [pick(PEOPLE), minute + below(4 * DAY) - 2 * DAY, minute + 2 * DAY + below(DAY)];
        overrides = [...overrides, { person, from: written(from), until: written(until) }];
        oracle.overrides.push({ person, from: Math.max(from, minute), until });
      },
      (minute) => {
        overrides = [];
        for (const override of oracle.overrides) override.until = Math.min(override.until, minute);
      },
      async (minute) => {
        const [person, from] = [pick(lists.flat()), minute + below(DAY)];
        const until = from + 1 + below(10 * DAY);
        await at(minute, (tx) => addAbsence(tx, rotas, { person, from: timeOf(from), until: timeOf(until) }, SERVER));
        oracle.absences.push({ person, from, until });
      },
    ];

    const expected: (string | null)[] = [];
    await load(FIRST);
    for (let [minute, nextEdit] = [FIRST, FIRST + DAY]; minute < END; minute++) {
      if (minute !== nextEdit) {
        expected.push(oracle.personAt(minute));
        continue;
      }
      await pick(edits)(minute);
      await load(minute);
      expected.push(oracle.personAt(minute));
      const { primary = null } = await coverAt(runtime.db, rotas, "web", timeOf(minute));
      expect(primary, `as it was edited at ${written(minute)}`).toBe(expected.at(-1));
      // Often soon enough to come before the same hand-over.
      nextEdit += 1 + below(pick([120, 12 * DAY]));
    }

    // The oracle wrote each minute down as it passed, and the product is asked after all the edits.
    let minute = FIRST;
    while (minute < END) {
      const stints = await scheduleOf(runtime.db, rotaNamed(rotas, "web"), timeOf(minute), timeOf(minute + 60 * DAY));
      expect(stints.slice(1).map(({ from }) => from)).toEqual(stints.slice(0, -1).map(({ until }) => until));
      for (const { person, until } of stints) {
        for (const last = Math.min(END, until.getTime() / 60_000); minute < last; minute++)
          if (person !== expected[minute - FIRST]) expect(person, written(minute)).toBe(expected[minute - FIRST]);
      }
    }
    expect(new Set(expected)).toEqual(new Set([...PEOPLE, ...(seed % 2 === 1 ? [null] : [])]));
  },
);
