import type { Directory, Team } from "../chat/directory.ts";
import { type Actor, hasRole } from "../chat/roles.ts";
import { WordedRefusal } from "../util/errors.ts";
import type { Worded } from "../util/language.ts";

type Teams = Pick<Directory, "teams">;

export const teamsOfPerson = ({ teams }: Teams, person: string | undefined): Team[] =>
  [...teams.values()].filter(({ members }) => members.some((member) => member === person));

/** A key that acts as no person is in no team, nor is someone whom the config does not name. */
export const teamsOfActor = (directory: Directory, actor: Pick<Actor, "id" | "person">): Team[] =>
  teamsOfPerson(directory, directory.personOf(actor)?.name);

/** The teams that list a service, a rota or a policy as theirs. Several may share one. */
export const teamsOwning = ({ teams }: Teams, section: "services" | "rotas" | "escalations", name: string): Team[] =>
  [...teams.values()].filter((team) =>
    section === "escalations" ? team.escalation === name : team[section].includes(name),
  );

/** Whether an admin or a member of one of its owners is asking. What no team owns is everybody's. */
export const mayActFor = (
  directory: Directory,
  actor: Pick<Actor, "id" | "person" | "role">,
  owners: Team[],
): boolean =>
  owners.length === 0 ||
  actor.role === "admin" ||
  teamsOfActor(directory, actor).some(({ name }) => owners.some((owner) => owner.name === name));

const MOST_NAMED = 5;

const someOf = (names: string[]) => names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? ", …" : "");

export const namesOf = (teams: Team[]): string => someOf(teams.map(({ name }) => name));

/** For a refusal: the members who could do it instead. */
export function whomToAsk({ people }: Directory, owners: Team[]): Worded<string> {
  const members = [...new Set(owners.flatMap(({ members }) => members))];
  const able = someOf(members.filter((name) => hasRole(people.get(name)?.role ?? "none", "operator")));
  return (t) =>
    able
      ? t(`Ask a member (${able}) or an admin.`, `请联系该团队成员（${able}）或管理员。`)
      : t("Ask an admin.", "请联系管理员。");
}

/** Call it before anything is changed. In a tool, a call that a member approved is theirs too. */
export function demandRightToRota(directory: Directory, rota: string, ...actors: Actor[]): void {
  const owners = teamsOwning(directory, "rotas", rota);
  if (actors.some((actor) => mayActFor(directory, actor, owners))) return;
  const [names, ask] = [namesOf(owners), whomToAsk(directory, owners)];
  throw new WordedRefusal(403, "not_your_team", (t) =>
    t(`The rota ${rota} belongs to team ${names}. ${ask(t)}`, `值班表 ${rota} 属于团队 ${names}。${ask(t)}`),
  );
}
