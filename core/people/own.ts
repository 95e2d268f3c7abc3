import type { Directory, Person } from "../chat/directory.ts";
import type { Actor } from "../chat/roles.ts";
import { Refusal } from "../util/errors.ts";

/** The person that a route names, for themselves or an admin. Anybody else gets `refusal`, whether or not they exist. */
export function personForSelfOrAdmin(directory: Directory, actor: Actor, name: string, refusal: Refusal): Person {
  if (actor.role !== "admin" && directory.personOf(actor)?.name !== name) throw refusal;
  const person = directory.people.get(name);
  if (!person) throw new Refusal(404, "no_such_person", "Nobody has this name. GET /api/people lists them.");
  return person;
}
