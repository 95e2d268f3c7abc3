import type { Directory, Team } from "../chat/directory.ts";
import type { Actor } from "../chat/roles.ts";

type Teams = Pick<Directory, "teams">;

export const teamsOfPerson = ({ teams }: Teams, person: string | undefined): Team[] =>
  [...teams.values()].filter(({ members }) => members.some((member) => member === person));

/** A key that acts as no person is in no team, nor is someone whom the config does not name. */
export const teamsOfActor = (directory: Directory, { id }: Pick<Actor, "id">): Team[] =>
  teamsOfPerson(directory, directory.personActingAs(id)?.name);

/** The teams that list a service, a rota or a policy as theirs. Several may share one. */
export const teamsOwning = ({ teams }: Teams, section: "services" | "rotas" | "escalations", name: string): Team[] =>
  [...teams.values()].filter((team) =>
    section === "escalations" ? team.escalation === name : team[section].includes(name),
  );

/** Whether an admin or a member of one of its owners is asking. What no team owns is everybody's. */
export const mayActFor = (directory: Directory, actor: Pick<Actor, "id" | "role">, owners: Team[]): boolean =>
  owners.length === 0 ||
  actor.role === "admin" ||
  teamsOfActor(directory, actor).some(({ name }) => owners.some((owner) => owner.name === name));
