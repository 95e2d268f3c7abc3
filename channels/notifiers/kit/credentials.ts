import type { z } from "zod";

/** Refines a table that may have a `username` and a `password`. */
export function bothOrNeither(login: { username?: string; password?: string }, context: z.RefinementCtx): void {
  if ((login.username === undefined) === (login.password === undefined)) return;
  const [missing, given] = login.username === undefined ? ["username", "password"] : ["password", "username"];
  context.addIssue({ code: "custom", path: [missing], message: `is needed beside ${given}` });
}

export const basicAuthorization = (username: string, password = "") => ({
  authorization: `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`,
});
